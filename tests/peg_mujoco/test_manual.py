import re

import pytest

from peg_mujoco.bench.suites import SUITES
from peg_mujoco.options import ForceSensorOptions, WorldOptions
from peg_sdk.cli.plugins import option_rows
from tests.cli.child import ROOT

PAGE = (ROOT / "docs" / "twin.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("options", [WorldOptions, ForceSensorOptions])
def test_the_page_has_a_row_for_every_option_and_suite(options):
    keys = [key for key, *_ in option_rows(options)]
    assert [name for name in (*keys, *SUITES) if f"\n| `{name}` |" not in PAGE] == []


def test_the_tray_example_prints_what_it_says(capsys):
    (code,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    exec(code, {})
    assert capsys.readouterr().out == code.rpartition("# ")[2]
