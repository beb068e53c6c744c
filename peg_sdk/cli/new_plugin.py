"""`peg-skill new-plugin`."""

import re
import shlex
import shutil
from importlib.metadata import version
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from peg_sdk import InputError, installed_plugins
from peg_sdk.cell.spelling import suggest
from peg_sdk.cli.output import say

TEMPLATES = Path(__file__).parent / "templates" / "plugin"

EXAMPLE_OPTIONS = {
    "arm": 'delay: float = setting(0.016, unit="ms", between=(0, 1000), help="Until it acts.")',
    "camera": 'width: int = setting(640, between=(16, 4096), help="In pixels.")',
    "force_sensor": 'limit: float = setting(500.0, unit="n", between=(1, 5000), help="Its range.")',
    "gripper": 'stroke: float = setting(0.3, unit="ms", between=(1, 5000), help="To close.")',
    "policy": 'step: float = setting(0.05, unit="mm", between=(1, 100), help="The longest move.")',
    "locator": 'darkest: int = setting(20, between=(0, 255), help="The least mean grey to use.")',
    "compliance": 'gain: float = setting(0.3, between=(0.01, 0.6), help="Error undone per delay.")',
    "search": 'pitch: float = setting(0.7, between=(0.1, 1), help="In clearances, lane to lane.")',
    "augmentation": 'contrast: float = setting(0.2, between=(0, 0.9), help="The most it changes.")',
    "world": 'hole_shift: float = setting(0.0, unit="mm", between=(-50, 50), help="Along its x.")',
}
"""For each interface, the one option that its template starts with."""


def new_plugin(
    kind: Annotated[str, typer.Argument(help=f"The interface: {', '.join(EXAMPLE_OPTIONS)}.")],
    name: Annotated[str, typer.Argument(help="Its type in a cell file, such as acme.")],
    folder: Annotated[
        Path | None, typer.Option(help="The folder to make; peg-NAME-KIND by default.")
    ] = None,
) -> None:
    """Write an installable plugin with options, an entry point and a conformance test."""
    if kind not in EXAMPLE_OPTIONS:
        raise InputError(f"{kind!r} is no interface; {suggest(kind, EXAMPLE_OPTIONS)}")
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name) or len(name) > 24:
        raise InputError(
            f"{name!r} cannot name a plugin; use up to 24 of a-z, 0-9 and _, as in acme_ft"
        )
    if name in (component.name for component in installed_plugins().components(kind)):
        raise InputError(f"an installed {kind} is already named {name}; choose another name")
    words = _words(kind, name)
    folder = folder or Path(words["distribution"])
    files = {
        "pyproject.toml": "pyproject.toml",
        f"{words['package']}/__init__.py": "init.py",
        f"{words['package']}/plugin.py": "plugin.py",
        f"{words['package']}/{kind}.py": f"{kind}.py",
        f"tests/test_{name}_{kind}.py": "test.py",
    }
    try:
        folder.mkdir(parents=True)
        _fill(folder, files, words)
    except FileExistsError:
        raise InputError(f"{folder} exists and was left as it is; name another --folder") from None
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}") from None
    quoted = shlex.quote(str(folder.absolute()))
    say(f"Wrote {folder}; your code goes in {words['package']}/{kind}.py. Next:")
    say(f"  pip install -e {quoted}\n  pytest {quoted}\n  peg-skill plugins {name}")


def _fill(folder: Path, files: dict[str, str], words: dict[str, str]) -> None:
    """Write the files into a folder just made, or remove it: half a package blocks a second try."""
    try:
        for target, source in files.items():
            template = Template((TEMPLATES / f"{source}.txt").read_text(encoding="utf-8"))
            (folder / target).parent.mkdir(exist_ok=True)
            (folder / target).write_text(template.substitute(words), encoding="utf-8")
    except BaseException:
        shutil.rmtree(folder)
        raise


def _words(kind: str, name: str) -> dict[str, str]:
    # The kind is part of the package's name, so that none shadows peg_sdk or a bundled plugin.
    package = f"peg_{name}_{kind}"
    flags = {
        "arm": "timing=lambda options, cell: ArmTiming(PERIOD_S, options.delay),",
        "world": "simulated=True,",
    }
    return {
        "kind": kind,
        "name": name,
        "package": package,
        "distribution": package.replace("_", "-"),
        "class_name": f"{name}_{kind}".title().replace("_", ""),
        "option": EXAMPLE_OPTIONS[kind],
        "flags": f"\n            {flags[kind]}" if kind in flags else "",
        "imports": "ArmTiming, " if kind == "arm" else "",
        "constants": "\nPERIOD_S = 0.008\n" if kind == "arm" else "",
        "sdk_version": version("peg-sdk"),
    }
