"""The manual as a whole. Pages on one subject are tested beside that subject."""

import ast
import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from peg_sdk import ArmTiming, Outcome, load_cell
from peg_sdk.skill.diagnosis import failure
from peg_sdk.skill.findings import Cause
from peg_sdk.skill.job import Job
from peg_sdk.skill.transitions import INSERTION, diagram

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EMBEDDING = (ROOT / "docs/embedding.md").read_text(encoding="utf-8")
METHOD = (ROOT / "docs/method.md").read_text(encoding="utf-8")
TROUBLESHOOTING = (ROOT / "docs/troubleshooting.md").read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("code", re.findall(r"```python\n(.*?)```", EMBEDDING, re.DOTALL), ids=len)
def test_the_embedding_examples_pass_their_own_assertions(code):
    assert "assert " in code
    exec(code, {})


def test_the_readme_example_seats_a_peg():
    (code,) = re.findall(r"```python\n(.*?)```", PAGES[0].read_text(encoding="utf-8"), re.DOTALL)
    exec(code, names := {})
    assert names["result"].success


def test_the_diagram_is_the_table_of_transitions():
    assert re.findall(r"```mermaid\n(.*?)\n```", METHOD, re.DOTALL) == [diagram(INSERTION)]


def test_the_method_page_has_a_line_for_each_step():
    described = re.findall(r"^\| `(\w+)` \| `\w+` \|", METHOD, re.MULTILINE)
    assert described == [step.__name__ for step in INSERTION]


def test_troubleshooting_covers_every_failure():
    failures = set(Outcome) - {Outcome.SEATED, Outcome.DONE}
    assert failures <= set(re.findall(r"^(?:\||##) `(\w+)`", TROUBLESHOOTING, re.MULTILINE))


@pytest.mark.parametrize("cause", Cause)
def test_a_cause_s_outcome_and_words_lead_to_one_row_of_troubleshooting(cause):
    cell = load_cell("blind")
    job = Job(task=cell.task, mounts=cell.mounts, safety=cell.safety, timing=ArmTiming(0.008, 0))
    job.findings.cause = cause
    ended = failure(job, SimpleNamespace(setpoint=np.zeros(6)))
    rows = re.findall(rf"^\| `{ended.outcome}` \| (.*?) \|", TROUBLESHOOTING, re.MULTILINE)
    assert sum(words in str(ended) for words in rows) == 1


def test_troubleshooting_quotes_only_words_that_the_code_says():
    said = "\n".join(
        node.value
        for file in (ROOT / "peg_sdk").glob("s*/**/*.py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    cells = re.findall(r"^(?:\| `\w+` )?\| ([a-z][^|`]*) \|[^|]*\|$", TROUBLESHOOTING, re.MULTILINE)
    assert len(cells) > len(Cause)
    assert [words for cell in cells for words in cell.split("; ") if words not in said] == []


def test_the_tray_example_fills_five_holes_and_sets_one_peg_aside(capsys):
    runpy.run_path(str(ROOT / "examples/fill_tray.py"), run_name="__main__")
    outcomes = re.findall(r": (\w+),", capsys.readouterr().out)
    assert outcomes == ["seated", "seated", "blocked", "seated", "seated", "seated"]
