"""The manual as a whole. Pages on one subject are tested beside that subject."""

import re
import runpy
from pathlib import Path

import pytest

from peg_sdk import Outcome

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EMBEDDING = (ROOT / "docs/embedding.md").read_text(encoding="utf-8")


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


def test_the_embedding_page_names_every_outcome():
    assert all(f"| `{outcome}` |" in EMBEDDING for outcome in Outcome)


def test_the_tray_example_fills_five_holes_and_sets_one_peg_aside(capsys):
    runpy.run_path(str(ROOT / "examples/fill_tray.py"), run_name="__main__")
    outcomes = re.findall(r": (\w+),", capsys.readouterr().out)
    assert outcomes == ["seated", "seated", "blocked", "seated", "seated", "seated"]
