import math
import pickle
import time
from collections.abc import Mapping
from enum import Enum
from pathlib import Path
from typing import Literal

import pytest
from attrs import frozen

from peg_sdk import (
    Choice,
    Document,
    DocumentError,
    SettingError,
    dump_document,
    read_document,
    setting,
)


class Colour(Enum):
    RED = "red"
    BLUE = "blue"


@frozen(kw_only=True)
class Span:
    low: float = setting(0.0, unit="mm", help="")
    high: float = setting(0.01, unit="mm", help="")

    def __attrs_post_init__(self):
        if self.high < self.low:
            raise SettingError("high", "must be above the low end")


@frozen(kw_only=True)
class Recipe:
    rate: float = setting(0.1, help="")
    steps: int = setting(10, between=(1, 10**6), help="")
    size: float = setting(0.03, unit="mm", between=(2, 200), help="")
    turns: tuple[float, ...] = setting((), unit="deg", help="")
    gap: Literal["auto"] | float = setting("auto", unit="mm", help="")
    span: Span = setting(Span(high=0.5), help="")
    colour: Colour = setting(Colour.RED, help="")
    sign: Literal[1, -1] = setting(1, help="")
    fast: bool = setting(False, help="")
    serial: str | None = setting(None, help="")
    weights: Path | None = setting(None, help="")
    shares: Mapping[str, float] | None = setting(None, help="")
    noise: Choice | None = setting(None, help="")


def read(text, *overrides):
    document = Document(text, "r.yaml", Path("/recipes"), overrides)
    return document.build(Recipe, kinds={"noise": "augmentation"})


def faults(text, *overrides):
    with pytest.raises(DocumentError) as caught:
        read(text, *overrides)
    return str(caught.value)


def test_values_arrive_in_si_as_python_would_write_them():
    recipe = read("size_mm: 2.3\nturns_deg: [3, 180]\ngap_mm: 1.1\nsteps: 1e3\ncolour: blue")
    assert recipe == Recipe(
        size=0.0023, turns=(math.radians(3), math.pi), gap=0.0011, steps=1000, colour=Colour.BLUE
    )
    assert type(recipe.steps) is int


@pytest.mark.parametrize(
    ("text", "number"), [("1e-4", 1e-4), ("1E3", 1e3), ("0.00001", 1e-5), ("010", 10)]
)
def test_numbers_in_any_notation_load_from_files_and_overrides_and_survive_saving(text, number):
    assert read(f"rate: {text}").rate == number
    recipe = read("steps: 1", f"rate={text}")
    assert recipe.rate == number
    assert read(dump_document(recipe)) == recipe


@pytest.mark.parametrize("serial", ["012345678901", "1e5", "no", "2024-02-31", "1.10", "true"])
def test_text_stays_as_typed(serial):
    recipe = read(f"serial: {serial}")
    assert recipe.serial == serial
    assert read(dump_document(recipe)) == recipe


def test_every_kind_of_field_survives_saving():
    recipe = read("{weights: w.bin, shares: {a: 0.5}, noise: srm, colour: blue, turns_deg: [0.1]}")
    assert recipe.noise.type == "srm"
    assert read(dump_document(recipe)) == recipe


def test_a_partly_stated_section_keeps_the_rest_of_its_default():
    assert read("span: {low_mm: 100}").span == Span(low=0.1, high=0.5)


def test_paths_start_at_the_file_or_for_an_override_at_the_working_folder(tmp_path):
    (tmp_path / "r.yaml").write_text("weights: w.bin")
    assert read_document(tmp_path / "r.yaml", Recipe).weights == tmp_path / "w.bin"
    assert read("steps: 1", "weights=w.bin").weights == Path.cwd() / "w.bin"


def test_an_override_replaces_a_whole_mapping_and_the_later_one_wins():
    recipe = read("span: {low_mm: 1, high_mm: 2}", "span={high_mm: 7}", "steps=3", "steps=4")
    assert (recipe.span, recipe.steps) == (Span(high=0.007), 4)


def test_all_faults_come_at_once_with_file_line_and_key():
    text = "steps: 1\nsize: 30\nrate: fast\nspan:\n  low_mm: 9\n  high_mm: 3\nsteps: 2\n"
    lines = faults(text, "colour=blu").splitlines()
    assert lines[0].startswith("r.yaml:2: size: unknown key; did you mean size_mm?")
    assert lines[1:] == [
        "r.yaml:3: rate: expected number, found 'fast'",
        "r.yaml:6: span.high_mm: must be above the low end",
        "r.yaml:7: steps: is repeated; keep this one or the one at r.yaml:1",
        "--set colour=blu: colour: 'blu' is no choice; did you mean blue? (valid: red, blue)",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("size_mm: 0.03", "0.03 is outside 2 to 200; if that is in metres, write 30"),
        ("size_m: 0.03", "did you mean size_mm?"),
        ("size_mm: 30 mm", "write the number alone"),
        ("size_mm: 2,5", "use a decimal point"),
        ("rate: .nan", "not a finite number"),
        ("rate: true", "expected number, found true"),
        ("rate:", "expected number, found nothing"),
        ("steps: 1.5", "expected whole number, found 1.5"),
        ("fast: yes", "expected true | false, found 'yes'"),
        ("sign: true", "true is no choice"),
        ("gap_mm: .inf", "gap_mm: .inf is not a finite number"),
        ("gap_mm: wide", "expected auto or number, found 'wide'"),
        ("turns_deg: 3", "expected [number, ...], found 3"),
        ("weights: ~nobody_at_all/w", "r.yaml:1: weights: "),
        ("noise: {type: smr}", "noise.type: no augmentation is named 'smr'; did you mean srm?"),
        ("noise: {}", "noise.type: must name a plugin"),
        ("format: 2\nfuture: 1", "r.yaml:1: format: 2 is newer than this peg-sdk reads (1)"),
        ("format: one", "format: expected 1"),
        ("", "expected lines of `key: value`, found nothing"),
        ("steps: 1\nspan:\n\tlow_mm: 1", "r.yaml:3: is not valid YAML: it has a tab"),
        ("rate: 1\nsteps:\xa01\nsign: 1", "replace its no-break spaces"),
        ("turns_deg: [1, 2\nsteps: 1\nsign: 1", "that begins on line 1"),
        ("steps: 1\n---\nsteps: 2", "r.yaml:2: is not valid YAML"),
        ("rate: !!python/name:os.getcwd ''", "r.yaml:1: is not valid YAML"),
        ("%YAML 1.3\n---\nsteps: 1", "unknown %YAML version"),
        ('steps: 1\nserial: "\\UFFFFFFFF"', "U escape that is no character"),
        ('serial: "\\U00110000"', "U escape that is no character"),
        ('weights: "C:\\Users\\me"', "put the text in single quotes"),
        ('weights: "runs\\0"', "an escape that is no character"),
        ('serial: "\\ud800"', "an escape that is no character"),
        ("```yaml\nsteps: 1\n```", "remove the ``` lines"),
        (b"serial: caf\xe9", "save it as UTF-8"),
    ],
)
def test_a_fault_names_its_cause(text, message):
    assert message in faults(text)


@pytest.mark.parametrize("override", ["steps", "=3", "a..b=1", "steps=[1"])
def test_a_malformed_override_is_quoted(override):
    assert faults("steps: 1", override).startswith(f"--set {override}: ")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    text = "# größe\r\nsize_mm: 12  \r\nspan:\r\n    low_mm: 1\r\n"
    assert read(text.encode(encoding)) == Recipe(size=0.012, span=Span(low=0.001, high=0.5))


def test_quotes_around_a_number_and_capitals_in_a_choice_change_nothing():
    typed = read("{format: '1', size_mm: '12', steps: '3', sign: '-1', colour: Blue}")
    assert typed == Recipe(size=0.012, steps=3, sign=-1, colour=Colour.BLUE)


def test_an_alias_stands_for_its_anchor():
    assert read("size_mm: &size 4\ngap_mm: *size").gap == 0.004


LEVELS = "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}*k{n}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# padding\n" * 10**6, "longer than the limit of 4 MiB"),
        ("rate: " + "[" * 30000, "deeper than the limit of 16"),
        ("rate: " + "[" * 10**6, "deeper than the limit of 16"),
        ("".join(f"k{n}: 1\n" for n in range(9000)), "more than the limit of 5,000 keys"),
        ("rate: &self [*self]", "deeper than the limit of 16"),
        ("k0: &k0 1\n" + LEVELS, "more than the limit of 155,000 values"),
        ("turns_deg: [" + "1," * 10**6 + "]", "more than the limit of 50,000 items"),
    ],
    ids=["size", "nesting", "long nesting", "keys", "cycle", "aliases", "values"],
)
def test_input_past_a_limit_is_refused_quickly(text, message):
    began = time.process_time()
    assert message in faults(text)
    assert time.process_time() - began < 4


def test_the_error_crosses_to_another_process_intact():
    with pytest.raises(DocumentError) as caught:
        read("steps: 0")
    assert pickle.loads(pickle.dumps(caught.value)).problems == caught.value.problems
