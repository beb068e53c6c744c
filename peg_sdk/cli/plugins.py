"""`peg-skill plugins`."""

import json
from collections.abc import Iterator
from typing import Annotated, Any

import attrs
import typer

from peg_sdk import PluginError, file_form, installed_plugins
from peg_sdk.cell.annotations import alternatives, describe, fields_of
from peg_sdk.cell.registry import Offer, missing_needs
from peg_sdk.cell.schema import section_schema
from peg_sdk.cell.spelling import suggest
from peg_sdk.cli.options import JsonOption
from peg_sdk.cli.output import print_json, print_table, say, warn
from peg_sdk.interfaces.plugin import Component
from peg_sdk.settings.part import Part


def plugins(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", help="A type, such as elite, or a kind, such as arm."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List what the installed plugins offer or, given a name, show its options."""
    registry = installed_plugins()
    offers = [
        offer for offer in registry.offers() if name in (None, offer.item.name, offer.item.kind)
    ]
    if name and not offers:
        hint = suggest(name, sorted({component.name for component in registry.components()}))
        raise PluginError("\n  ".join([f"no plugin offers {name!r}; {hint}", *registry.problems]))
    if as_json:
        commands = [{"name": item.name, "summary": item.summary} for item in registry.commands()]
        components = [_as_json(offer) for offer in offers]
        print_json({"components": components, "commands": commands, "problems": registry.problems})
        return
    if name:
        for offer in offers:
            _show(offer)
    else:
        rows = [(item.kind, item.name, item.summary) for _, item in offers]
        print_table([("KIND", "TYPE", "SUMMARY"), *rows])
    for problem in [line for _, item in offers for line in missing_needs(item)] + registry.problems:
        warn(f"warning: {problem}")


def option_rows(cls: type, prefix: str = "") -> Iterator[tuple[str, str, str, str]]:
    """Yield the dotted key, the values, the default and the help of each of a class's settings."""
    for key, field in fields_of(cls).items():
        inner = alternatives(field.annotation)[0]
        if attrs.has(inner) and inner is not Part:  # A whole part has a page of its own.
            yield from option_rows(inner, f"{prefix}{key}.")
            continue
        values = describe(field.annotation)
        if field.info.between:
            values += "; {:g} to {:g}".format(*field.info.between)
        default = "required" if field.required else ""
        if field.default is not attrs.NOTHING:
            default = json.dumps(file_form(field.default, field.info)).replace('"', "")
        yield prefix + key, values, default, field.info.help


def _show(offer: Offer[Component]) -> None:
    component = offer.item
    say(f"{component.kind}: {{type: {component.name}}}    from the plugin {offer.plugin}")
    say(f"  {component.summary}")
    rows = list(option_rows(component.options))
    for key, values, default, help_text in rows:
        say(f"  {key}: {default}    ({values})")
        if help_text:
            say(f"      {help_text}")
    say("" if rows else "  It has no options.\n")


def _as_json(offer: Offer[Component]) -> dict[str, Any]:
    component = offer.item
    return {
        "kind": component.kind,
        "name": component.name,
        "plugin": offer.plugin,
        "summary": component.summary,
        "simulated": component.simulated,
        "missing": missing_needs(component),
        "options": section_schema(component.options, installed_plugins()),
    }
