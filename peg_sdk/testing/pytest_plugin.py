"""Fixtures for tests that run unchanged on twins, emulators and hardware."""

from collections.abc import Callable, Iterator, Mapping
from typing import NoReturn

import pytest

import peg_sdk

Measure = Callable[[Mapping[str, object]], None]


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add the options that name a cell and let its arm move."""
    group = parser.getgroup("peg-sdk")
    group.addoption(
        "--cell", metavar="CELL", help="The cell under test: a file, or a shipped one such as demo."
    )
    group.addoption(
        "--cell-set",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="Replace what is at a dotted key of the cell. Repeatable.",
    )
    group.addoption(
        "--allow-motion", action="store_true", help="Let tests move an arm that is not a twin."
    )


def pytest_configure(config: pytest.Config) -> None:
    """Refuse a bad cell once, before any test runs."""
    config.addinivalue_line("markers", "moves_arm: needs --allow-motion, unless the arm is a twin")
    if config.getoption("cell") is not None:
        try:
            settings = _settings(config)
        except peg_sdk.InputError as error:
            raise pytest.UsageError(str(error)) from None
        is_twin = settings.world is not None
        if config.getoption("numprocesses", None) and not is_twin:
            raise pytest.UsageError("tests cannot share real devices at once; leave out -n")


def pytest_report_header(config: pytest.Config) -> str | None:
    """Say which cell is under test."""
    if config.getoption("cell") is None:
        return None
    motion = "allowed" if config.getoption("allow_motion") else "only on a twin"
    return f"cell: {config.getoption('cell')}, motion {motion}"


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    """List what the tests measured."""
    reports = terminalreporter.getreports("passed") + terminalreporter.getreports("failed")
    measured = [report for report in reports if getattr(report, "user_properties", None)]
    if measured and terminalreporter.config.getoption("cell") is not None:
        terminalreporter.section("measurements")
        for report in measured:
            values = ", ".join(f"{name}={value}" for name, value in report.user_properties)
            terminalreporter.line(f"{report.head_line}: {values}")


@pytest.fixture(scope="session")
def cell_settings(
    pytestconfig: pytest.Config, record_testsuite_property: Callable[[str, object], None]
) -> peg_sdk.CellSettings:
    """The settings that `--cell` names. The JUnit report gets a copy."""
    if pytestconfig.getoption("cell") is None:
        pytest.skip("needs a cell: pass --cell=FILE, or --cell=demo for the twin")
    settings = _settings(pytestconfig)
    record_testsuite_property("cell", pytestconfig.getoption("cell"))
    record_testsuite_property("resolved_cell", peg_sdk.dump_cell(settings))
    record_testsuite_property("allow_motion", pytestconfig.getoption("allow_motion"))
    return settings


@pytest.fixture
def unopened_cell(
    request: pytest.FixtureRequest, cell_settings: peg_sdk.CellSettings
) -> peg_sdk.Cell:
    """A newly built cell. Its arm starts only in a test marked `moves_arm`, or if it is a twin."""
    cell = peg_sdk.Cell.from_settings(cell_settings)
    if request.node.get_closest_marker("moves_arm"):
        if not (cell.arm.simulated or request.config.getoption("allow_motion")):
            pytest.skip("moves a real arm: clear its workspace and pass --allow-motion")
        cell.require_movable()
    elif not cell.arm.simulated:
        vars(cell.arm)["start"] = _refuse_to_start
        if cell.gripper:
            vars(cell.gripper).update(
                dict.fromkeys(("start", "grasp", "release"), _refuse_to_start)
            )
    return cell


@pytest.fixture
def cell(unopened_cell: peg_sdk.Cell) -> Iterator[peg_sdk.Cell]:
    """The cell, open. Closing it after the test stops the arm."""
    with unopened_cell:
        yield unopened_cell


@pytest.fixture
def arm(cell: peg_sdk.Cell) -> peg_sdk.Arm:
    """The cell's arm, open."""
    return cell.arm


@pytest.fixture
def force_sensor(cell: peg_sdk.Cell) -> peg_sdk.ForceSensor:
    """The cell's force sensor, open."""
    return cell.force_sensor


@pytest.fixture
def camera(cell: peg_sdk.Cell) -> peg_sdk.Camera:
    """The cell's camera, open. Without one, the test is skipped."""
    if cell.camera is None:
        pytest.skip("the cell has no camera")
    return cell.camera


@pytest.fixture
def gripper(cell: peg_sdk.Cell) -> peg_sdk.Gripper:
    """The cell's gripper, open. Without one, the test is skipped."""
    if cell.gripper is None:
        pytest.skip("the cell has no gripper")
    return cell.gripper


@pytest.fixture
def measure(request: pytest.FixtureRequest) -> Measure:
    """A function that adds named values to the test's properties in the JUnit report."""

    def add(values: Mapping[str, object]) -> None:
        request.node.user_properties.extend(
            (name, f"{value:.4g}" if isinstance(value, float) else value)
            for name, value in values.items()
        )

    return add


def _settings(config: pytest.Config) -> peg_sdk.CellSettings:
    return peg_sdk.load_cell(config.getoption("cell"), config.getoption("cell_set"))


def _refuse_to_start() -> NoReturn:
    pytest.fail("this test starts a real arm or gripper; mark it with @pytest.mark.moves_arm")
