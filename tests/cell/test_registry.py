from types import SimpleNamespace

import pytest

from peg_sdk import (
    Choice,
    Command,
    Component,
    Context,
    NoOptions,
    PluginError,
    Registry,
    hookimpl,
    installed_plugins,
)


def plugin(*names, kind="policy", factory="builtins:slice", **more):
    components = [Component(kind=kind, name=n, factory=factory, summary="", **more) for n in names]
    return SimpleNamespace(peg_components=hookimpl(lambda: components))


def registry_of(**plugins):
    registry = Registry()
    for name, module in plugins.items():
        registry.add(name, module)
    return registry


def test_every_bundled_plugin_loads():
    assert installed_plugins().problems == []
    assert {"mujoco", "elite"} <= {arm.name for arm in installed_plugins().components("arm")}


def test_a_factory_gets_the_options_and_the_context():
    context, options = Context(seed=7), NoOptions()
    built = registry_of(a=plugin("one")).build("policy", Choice("one", options), context)
    assert (built.start, built.stop) == (options, context)


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        ("no_such_module_anywhere", "No module named 'no_such_module_anywhere'"),
        (SimpleNamespace(peg_components=hookimpl(lambda: 1 / 0)), "ZeroDivisionError"),
        (SimpleNamespace(peg_components=hookimpl(lambda: exit(1))), "SystemExit"),
        (SimpleNamespace(peg_componets=hookimpl(lambda: [])), "peg_componets"),
        (SimpleNamespace(peg_components=lambda: []), "mark peg_components with"),
        (plugin("x", kind="polcy"), "did you mean policy?"),
        (plugin("x", options=dict), "must be an attrs class"),
    ],
)
def test_a_broken_plugin_is_named_and_blocks_no_other(broken, message):
    registry = registry_of(bad=broken, good=plugin("one"))
    assert registry.component("policy", "one").name == "one"
    (problem,) = registry.problems
    assert problem.startswith("plugin bad failed to load")
    assert message in problem
    with pytest.raises(PluginError, match="plugin bad failed to load"):
        registry.component("policy", "x")


def test_a_name_claimed_twice_goes_to_neither_plugin():
    registry = registry_of(first=plugin("same", "own"), second=plugin("same"))
    with pytest.raises(PluginError, match="policy same is claimed by the plugins first and second"):
        registry.component("policy", "same")
    assert [component.name for component in registry.components()] == ["own"]
    assert len(registry.problems) == 1


def test_a_command_claimed_twice_goes_to_neither_plugin():
    hook = hookimpl(lambda: [Command(name="go", function="a:b", summary="")])
    registry = registry_of(
        a=SimpleNamespace(peg_commands=hook), b=SimpleNamespace(peg_commands=hook)
    )
    assert registry.commands() == []
    assert "command go is claimed by the plugins a and b" in registry.problems[0]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (
            {"needs": {"absent_sdk": "pip install it"}},
            "needs absent_sdk; install it with: pip install it",
        ),
        ({"factory": "builtins:Absent"}, "policy one failed to load from builtins:Absent"),
    ],
)
def test_building_says_what_is_missing(fields, message):
    with pytest.raises(PluginError, match=message):
        registry_of(a=plugin("one", **fields)).build("policy", Choice("one", None), Context())
