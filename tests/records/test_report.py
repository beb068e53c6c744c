"""Reports, as a browser shows them."""

import json
import shutil
from pathlib import Path

import attrs
import pytest

import peg_sdk as peg
from peg_sdk.records import write_report
from tests.records.story import FOUND, SEATED, insertion, record

SAMPLES = Path(__file__).parent / "samples"
BENCH = json.loads((SAMPLES / "bench-v1.json").read_text())
MARKUP = '</pre></p><img id="x" src=x onerror="document.title=\'ran\'"> {{ 7 * 7 }} & $x_1$ ü'
QUIET = ("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking")
QUIET += ("--disable-component-update", "--disable-sync")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def show(browser):
    """Open a report, and insist that it loads nothing else and upsets nothing."""
    page, requests, complaints = browser.new_page(offline=True), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))

    def open_report(source):
        page.goto(write_report(source).as_uri())
        return page

    yield open_report
    assert len([url for url in requests if not url.startswith("data:")]) == 1
    assert not complaints
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.close()


def test_a_run_shows_outcome_cause_charts_and_frames_with_outlines(show, tmp_path):
    page = show(record(tmp_path, insertion(findings=(peg.Unseen("the image is dark"), FOUND))))
    assert page.inner_text("h1") == "Outcome: seated"
    assert page.inner_text(".reason") == "The bottom pushed back"
    assert "insert 0.07 s, 7.0 N" in page.inner_text(".phases")
    widths = page.eval_on_selector_all(".chart", "charts => charts.map(it => it.naturalWidth)")
    assert [width > 500 for width in widths] == [True, True]
    assert page.locator("figcaption").all_inner_texts() == [
        "0.00 s · not seen: the image is dark",
        "0.01 s · hole at +3.0, -4.0, +0.0 mm, ± 0.3 mm sideways",
    ]
    frame = page.locator("figure svg").last.bounding_box()
    outline = page.locator("polygon").bounding_box()
    left_px = (outline["x"] - frame["x"]) * 640 / frame["width"]
    assert left_px == pytest.approx(FOUND.outlines_px[0][:, 0].min(), abs=6)
    assert not page.locator(".notice").count()


def test_of_many_calls_all_are_listed_and_a_failure_is_drawn(show, tmp_path, monkeypatch):
    monkeypatch.setattr("peg_sdk.records.report.run.MAX_DRAWN", 1)
    blocked = attrs.evolve(SEATED, outcome=peg.Outcome.BLOCKED, reason="a jam")
    results = [SEATED, blocked, *[SEATED] * 8]
    calls = [insertion(10.0 + index, 5, result, ()) for index, result in enumerate(results)]
    page = show(record(tmp_path, *calls))
    assert "9 seated, 1 blocked" in page.inner_text("body")
    assert page.locator("h2[id]").all_inner_texts() == ["Call 2: blocked", "Call 10: seated"]
    page.click("a[href='#call-2']")
    assert page.inner_text(":target") == "Call 2: blocked"


def test_a_log_cut_short_says_so_and_claims_no_outcome(show, tmp_path):
    path = record(tmp_path, insertion(result=None, findings=()))
    path.write_bytes(path.read_bytes()[:-20])
    page = show(path)
    assert page.inner_text("h1") == "Outcome: unknown"
    assert "cut short" in page.inner_text(".notice")
    assert page.locator(".chart").count() == 2


def test_text_in_a_run_stays_text(show, tmp_path):
    result = attrs.evolve(SEATED, outcome=peg.Outcome.PLUGIN_FAULT, reason=MARKUP)
    call = insertion(ticks=2, result=result, findings=(peg.Unseen(MARKUP),))
    page = show(record(tmp_path / "<b>a & b.mcap", call))
    assert page.inner_text(".reason") == MARKUP
    assert page.inner_text("figcaption").endswith(MARKUP)
    assert page.title().startswith("<b>a & b.mcap")
    assert not page.locator("#x, b").count()


def test_a_benchmark_shows_rates_with_intervals_and_failures_by_cause(show, tmp_path):
    assert 0 < BENCH["successes"] < BENCH["episodes"]
    misses = [miss | {"reason": MARKUP, "repeat": MARKUP} for miss in BENCH["misses"]]
    (tmp_path / "bench.json").write_text(json.dumps(BENCH | {"cell": MARKUP, "misses": misses}))
    page = show(tmp_path)
    low, high = BENCH["wilson_95"]
    assert f"{BENCH['successes']} of {BENCH['episodes']} seated" in page.inner_text("h1")
    assert f"{100 * low:.1f} to {100 * high:.1f} %" in page.inner_text("#rates tr:nth-child(2)")
    track, bar = (page.locator(part).first.bounding_box() for part in (".track", ".interval"))
    assert bar["width"] / track["width"] == pytest.approx(high - low, abs=0.02)
    causes = [row.split() for row in page.locator("#causes tr").all_inner_texts()]
    assert causes == [[*cause.split("_"), str(n)] for cause, n in BENCH["failures"].items()]
    assert MARKUP in page.inner_text(".miss")
    assert not page.locator("#x").count()


def test_a_call_that_never_moved_and_an_empty_log_have_reports(tmp_path):
    fault = attrs.evolve(SEATED, outcome=peg.Outcome.DEVICE_FAULT, reason="arm: e-stop")
    page = write_report(record(tmp_path, insertion(ticks=0, result=fault))).read_text()
    assert "No motion was recorded" in page
    assert "0 calls" in write_report(record(tmp_path)).read_text()


def test_a_folder_of_several_logs_is_a_shift(tmp_path):
    for name in ("z.mcap", "a.mcap"):
        record(tmp_path / name)
    assert write_report(tmp_path) == tmp_path / "shift.html"


def test_only_an_earlier_report_is_replaced(tmp_path):
    log = record(tmp_path)
    assert write_report(log) == write_report(log)
    before = log.read_bytes()
    with pytest.raises(peg.InputError, match="exists and is not a report"):
        write_report(log, log)
    assert log.read_bytes() == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_benchmark_saved_by_another_shell_gives_the_same_page(tmp_path, encoding):
    (path := tmp_path / "bench-v1.json").write_text(json.dumps(BENCH), encoding=encoding)
    clean = write_report(SAMPLES / "bench-v1.json", tmp_path / "clean.html")
    assert write_report(path).read_bytes() == clean.read_bytes()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("run.mcap", "", "is not a run log"),
        ("cell.yaml", "format: 1", "is not a run log"),
        ("bench.json", '{"suite": ', "is not valid JSON"),
        ("bench.json", '{"success": true}', "is not a benchmark"),
        ("bench.json", json.dumps(BENCH | {"format": 2}), "benchmark format 2.*upgrade"),
        ("bench.json", '{"suite": "a", "format": 1}', "not as `peg-skill bench` wrote it"),
    ],
    ids=lambda value: value[:20],
)
def test_other_files_are_refused_and_leave_no_page(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(peg.InputError, match=message):
        write_report(tmp_path / name)
    assert not list(tmp_path.glob("*.html"))


def test_an_empty_or_missing_folder_is_named(tmp_path):
    with pytest.raises(peg.InputError, match="holds no run log"):
        write_report(tmp_path)
    with pytest.raises(peg.InputError, match=r"no file or folder .*nowhere"):
        write_report(tmp_path / "nowhere")
