import signal

import pytest


def pytest_addoption(parser):
    parser.addoption(
        "--no-skips",
        action="store_true",
        help="Fail any test under tests/ that would be skipped, unless it is marked gpu.",
    )


def pytest_configure():
    # A shell starts background jobs with Ctrl-C ignored, and the children that tests interrupt
    # would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return refuse_skip((yield), item)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return refuse_skip((yield), collector)


def refuse_skip(report, node):
    is_skip = report.skipped and not hasattr(report, "wasxfail")
    if is_skip and node.config.getoption("no_skips") and not node.get_closest_marker("gpu"):
        report.outcome, report.longrepr = "failed", f"--no-skips forbids: {report.longrepr[-1]}"
    return report
