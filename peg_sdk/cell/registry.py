"""Find the installed plugins and build what they offer."""

from collections import defaultdict
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any, Generic, NamedTuple, TypeVar, get_args

import attrs
import pluggy

from peg_sdk.cell.spelling import suggest
from peg_sdk.errors import PluginError
from peg_sdk.interfaces.plugin import Command, Component, Context, Hooks, Kind
from peg_sdk.settings.cell import Choice

GROUP = "peg_sdk"
KINDS: tuple[str, ...] = get_args(Kind)

Offered = TypeVar("Offered")


class Offer(NamedTuple, Generic[Offered]):
    """A component or command, and the name of the plugin that offers it."""

    plugin: str
    item: Offered


class Registry:
    """The components and commands of a set of plugins. A broken plugin blocks no other."""

    def __init__(self) -> None:
        """Start empty; `installed_plugins` returns a filled one."""
        self._failures: list[str] = []
        self._components: dict[tuple[str, str], list[Offer[Component]]] = defaultdict(list)
        self._commands: dict[str, list[Offer[Command]]] = defaultdict(list)

    def add(self, name: str, plugin: object) -> None:
        """Take in a module or object that implements the hooks, or its "module:name"."""
        try:
            components, commands = _call_hooks(name, plugin)
        except (Exception, SystemExit) as error:
            self._failures.append(f"plugin {name} failed to load: {type(error).__name__}: {error}")
            return
        for component in components:
            self._components[component.kind, component.name].append(Offer(name, component))
        for command in commands:
            self._commands[command.name].append(Offer(name, command))

    @property
    def problems(self) -> list[str]:
        """One sentence for each plugin that failed to load and each name claimed twice."""
        claims: dict[str, list[Any]] = {
            **{" ".join(key): offers for key, offers in self._components.items()},
            **{f"command {name}": offers for name, offers in self._commands.items()},
        }
        clashes = [_clash(what, offers) for what, offers in claims.items() if len(offers) > 1]
        return self._failures + clashes

    def offers(self, kind: str | None = None) -> list[Offer[Component]]:
        """Return the components, of one kind or of all, whose names only one plugin claims."""
        keys = sorted(self._components, key=lambda key: (KINDS.index(key[0]), key[1]))
        claims = [self._components[key] for key in keys if kind in (None, key[0])]
        return [offers[0] for offers in claims if len(offers) == 1]

    def components(self, kind: str | None = None) -> list[Component]:
        """Return the same as `offers`, without the plugins' names."""
        return [offer.item for offer in self.offers(kind)]

    def commands(self) -> list[Command]:
        """Return the subcommands whose names only one plugin claims."""
        return [offers[0].item for offers in self._commands.values() if len(offers) == 1]

    def component(self, kind: str, name: str) -> Component:
        """Look one component up.

        Raises:
            PluginError: No plugin offers it, or two do.
        """
        offers = self._components.get((kind, name), [])
        if len(offers) > 1:
            raise PluginError(_clash(f"{kind} {name}", offers))
        if not offers:
            hint = suggest(name, (component.name for component in self.components(kind)))
            raise PluginError(
                "\n  ".join([f"no {kind} is named {name!r}; {hint}", *self._failures])
            )
        return offers[0].item

    def build(self, kind: str, choice: Choice, context: Context) -> Any:
        """Import a component and call its factory. A device comes back unopened.

        Raises:
            PluginError: It is unknown, lacks a library, or cannot be imported.
        """
        component = self.component(kind, choice.type)
        if missing := missing_needs(component):
            raise PluginError("\n".join(missing))
        return load_object(component.factory, f"{kind} {choice.type}")(choice.options, context)


@cache
def installed_plugins() -> Registry:
    """Return the registry of everything in the `peg_sdk` entry-point group."""
    registry = Registry()
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        name = f"{entry.name} ({entry.dist.name})" if entry.dist else entry.name
        registry.add(name, entry.value if entry.attr else f"{entry.module}:")
    return registry


def missing_needs(component: Component) -> list[str]:
    """Say, without importing any, which libraries a component lacks and how to install them."""
    return [
        f"{component.kind} {component.name} needs {module}; install it with: {command}"
        for module, command in component.needs.items()
        if find_spec(module) is None
    ]


def load_object(reference: str, purpose: str) -> Any:
    """Import "module:name", blaming `purpose` in a `PluginError` if that fails."""
    try:
        return resolve_name(reference)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise PluginError(f"{purpose} failed to load from {reference}: {cause}") from error


def _call_hooks(name: str, plugin: object) -> tuple[list[Component], list[Command]]:
    # A manager for each plugin, so that its faults stay its own.
    manager = pluggy.PluginManager(GROUP)
    manager.add_hookspecs(Hooks)
    manager.register(resolve_name(plugin) if isinstance(plugin, str) else plugin, name)
    manager.check_pending()
    components = [item for items in manager.hook.peg_components() for item in items]
    commands = [item for items in manager.hook.peg_commands() for item in items]
    if not components and not commands:
        raise PluginError("it offers nothing; mark peg_components with @peg_sdk.hookimpl")
    if not all(isinstance(command, Command) for command in commands):
        raise PluginError("peg_commands must return a list of peg_sdk.Command")
    for component in components:
        if component.kind not in KINDS:
            raise PluginError(f"{component.kind!r} is no kind; {suggest(component.kind, KINDS)}")
        if not attrs.has(component.options):
            raise PluginError(f"the options of {component.name} must be an attrs class")
    return components, commands


def _clash(what: str, offers: list[Offer[Any]]) -> str:
    plugins = " and ".join(offer.plugin for offer in offers)
    return f"{what} is claimed by the plugins {plugins}; uninstall or rename one"
