import re
import shlex
from pathlib import Path
from types import SimpleNamespace

import pytest

import peg_sdk as peg
from peg_sdk.cell.annotations import fields_of
from peg_sdk.cli.plugins import option_rows
from tests.cli.child import ROOT


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def blocks(text, language):
    found = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    assert found
    return found


def section(text, heading):
    return re.split(r"\n#+ ", text.split(f"# {heading}\n")[1])[0]


def run_python(code):
    names = {"__name__": __name__}
    exec(code, names)
    return SimpleNamespace(**names)


@pytest.mark.parametrize(
    "cls", [peg.Part, peg.Hole, peg.Tool, peg.Mounts, peg.Safety, peg.SkillSettings]
)
def test_the_cell_page_gives_every_key_with_its_default(cls):
    name = cls.__name__.lower().removesuffix("settings")
    rows = re.findall(
        r"^\| `(\S+)` \| (.*?) ?\|", section(page("cell-file"), f"`{name}`"), re.MULTILINE
    )
    assert {key: default or "null" for key, default in rows} == {
        key: default for key, _, default, _ in option_rows(cls)
    }


def test_the_cell_page_names_every_section():
    assert all(
        f"`{key}`" in section(page("cell-file"), "Sections") for key in fields_of(peg.CellSettings)
    )


@pytest.mark.parametrize("text", blocks(page("cell-file"), "yaml"), ids=lambda text: text[:20])
def test_each_example_cell_is_ready_to_run(command, text):
    Path("cell.yaml").write_text(text)
    done = command("validate", "cell.yaml")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "heading"),
    [
        ("cell-file", "Overrides"),
        ("command-line", "`run` and `retract`"),
        ("command-line", "`init`, `validate`, `plugins`, `schema` and `new-plugin`"),
        ("writing-a-plugin", "Start from a package that works"),
    ],
)
def test_the_example_commands_succeed(command, name, heading):
    for line in "".join(blocks(section(page(name), heading), "sh")).splitlines():
        done = command(*shlex.split(line)[1:])
        assert done.returncode == 0, done


def test_the_python_examples_work(capsys):
    assert run_python(*blocks(page("cell-file"), "python")).settings.part.size == 0.025
    plugin, subcommand = map(run_python, blocks(page("writing-a-plugin"), "python"))
    registry = peg.Registry()
    registry.add("acme", plugin)
    assert list(fields_of(registry.component("force_sensor", "acme").options)) == [
        "host",
        "timeout_ms",
    ]
    subcommand.depth("blind")
    assert capsys.readouterr().out == "20 mm\n"
