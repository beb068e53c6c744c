import json
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from peg_sdk import file_form, find_cell, installed_plugins, load_cell
from peg_sdk.cli.main import COMMANDS
from tests.cli.child import python


def test_help_lists_the_commands_of_the_core_and_of_plugins(command):
    done = command("--help")
    assert done.returncode == 0
    assert all(f"  {name} " in done.stdout for name in [*COMMANDS, "bench"])


@pytest.mark.parametrize(
    "name", [*COMMANDS, *(item.name for item in installed_plugins().commands())]
)
def test_every_command_has_help(command, name):
    assert command(name, "--help").stdout.startswith(f"Usage: peg-skill {name}")


def test_a_mistyped_command_is_bad_input(command):
    done = command("valdate", "demo")
    assert done.returncode == 2
    assert "validate" in done.stderr


@pytest.mark.parametrize("name", ["validate", "run"])
def test_a_bad_cell_gives_status_2_and_its_line(command, name):
    Path("bad.yaml").write_text(find_cell("blind").read_text() + "saftey: {}\n")
    done = command(name, "bad.yaml")
    line = len(Path("bad.yaml").read_text().splitlines())
    assert (done.returncode, done.stdout) == (2, "")
    assert f"bad.yaml:{line}: saftey: unknown key; did you mean safety?" in done.stderr


def test_an_error_under_json_is_one_object(command):
    done = command("run", "blind", "--json", "--set", "part.size_mm=0.03")
    assert done.returncode == 2
    assert "write 30" in json.loads(done.stdout)["error"]


def test_a_users_text_reaches_the_terminal_as_text(command):
    done = command("validate", "blind", "--set", "[bold]\x1b[2J=1")
    assert "[bold]\\x1b[2J: unknown key" in done.stderr
    assert "\x1b" not in done.stderr


def test_the_resolved_cell_is_a_cell_file(command):
    Path("all.yaml").write_text(
        command("validate", "demo", "--resolved", "--set", "skill.retries=1").stdout
    )
    assert load_cell("all.yaml") == load_cell("demo", ["skill.retries=1"])


def test_init_writes_a_cell_that_can_run_and_never_overwrites(command):
    assert command("init").returncode == 0
    assert json.loads(command("validate", "cell.yaml", "--json").stdout)["needed_to_run"] == []
    Path("cell.yaml").write_text("mine")
    again = command("init")
    assert (again.returncode, Path("cell.yaml").read_text()) == (2, "mine")
    assert "cell.yaml exists" in again.stderr


def test_the_real_template_is_valid_but_may_not_move_until_its_comments_are_filled_in(command):
    command("init", "--real")
    done = command("validate", "cell.yaml")
    assert done.returncode == 0
    assert all(word in done.stderr for word in ("no tool", "no mounts", "state the delay"))
    head, tool, tail = Path("cell.yaml").read_text().partition("# tool:")
    filled = head.replace("# lookahead", "lookahead") + f"\n{tool}{tail}".replace("\n# ", "\n")
    Path("cell.yaml").write_text(filled)
    assert "the cell has no" not in command("validate", "cell.yaml").stderr
    assert load_cell("cell.yaml").arm.options.timing.delay_s >= 0.2


def test_plugins_lists_types_and_shows_options_in_the_files_units(command):
    assert any(
        line.split()[:2] == ["arm", "elite"] for line in command("plugins").stdout.splitlines()
    )
    assert "delay_ms: 16 " in command("plugins", "mujoco").stdout
    (arm,) = [
        item
        for item in json.loads(command("plugins", "elite", "--json").stdout)["components"]
        if item["kind"] == "arm"
    ]
    assert arm["options"]["required"] == ["host"]
    assert "did you mean elite?" in command("plugins", "elit").stderr


def test_the_schema_takes_valid_cells_and_refuses_faults(command):
    schema = json.loads(command("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    is_valid = jsonschema.Draft7Validator(schema).is_valid
    demo = YAML(typ="safe").load(find_cell("demo"))
    assert is_valid(demo)
    assert is_valid(demo | {"tool": {"mass_kg": 1}, "policy": "servo", "locator": None})
    assert is_valid(file_form(load_cell("demo")))
    assert not is_valid(demo | {"arm": {"type": "elite"}})
    assert not is_valid(demo | {"world": {"type": "mujoco", "delay": 16}})
    assert not is_valid(demo | {"part": demo["part"] | {"size_mm": 0.03}})


def test_help_validate_and_plugins_load_no_heavy_library(tmp_path):
    program = """
import contextlib, sys
from peg_sdk.cli.main import main
heavy = {"torch", "mujoco", "cv2", "scipy", "shapely", "matplotlib", "pyrealsense2", "OpenGL"}
for line in ("--help", "plugins", "schema", "run --help", "validate demo", "validate paper"):
    if line.startswith("validate"):
        heavy.discard("shapely")  # The twin lays out its scene, to see that the hole is in reach.
    try:
        main(line.split())
    except SystemExit as ending:
        assert ending.code == 0, line
    assert not heavy & set(sys.modules), line
print(sorted(heavy & set(sys.modules)), file=sys.stderr)
"""
    assert python(tmp_path, "-c", program).stderr == "[]\n"
