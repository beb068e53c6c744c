"""Registers the `by_touch` policy."""

from pathlib import Path

from attrs import frozen

from peg_sdk import Component, hookimpl, setting


@frozen(kw_only=True)
class Options:
    weights: Path | None = setting(None, help="What `train` wrote; left out, the example's own.")


@hookimpl
def peg_components() -> list[Component]:
    return [
        Component(
            kind="policy",
            name="by_touch",
            factory="peg_contact_policy.policy:TouchPolicy",
            summary="Finds the hole from its rim, by wrench and position.",
            options=Options,
        )
    ]
