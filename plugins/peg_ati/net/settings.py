"""The box's settings page, which says what the counts in its stream mean."""

import http.client
import math
import re
from contextlib import closing
from xml.etree import ElementTree

import numpy as np
from attrs import frozen

from peg_ati.newest import DEVICE
from peg_ati.units import FORCE_UNITS, TORQUE_UNITS, counts_per_unit, unit_of, unit_sizes
from peg_sdk import Array, DeviceError, Pose, Wrench, rotation_from_rpy

PATH = "/netftapi2.xml"

_LARGEST_PAGE = 1 << 20
_FILTERS_HZ = (math.inf, 838, 326, 152, 73, 35, 18, 8, 5, 1500, 2000, 2500, 3000)
_LOWEST_FILTER_HZ = 35
_DISTANCES = {"in": 0.0254, "ft": 0.3048, "mm": 1e-3, "cm": 1e-2, "m": 1.0}
_ANGLES = {"degrees": math.pi / 180, "deg": math.pi / 180, "radians": 1.0, "rad": 1.0}


@frozen(eq=False)
class BoxSettings:
    """What the driver needs to know of a box.

    Attributes:
        si_per_count: Shape (6, 6). From a record's counts to the load in SI at the sensor's own
            origin, with any tool transform undone.
        ranges: In SI, shape (6,).
        filter_lag_s: The time constant of the box's low-pass filter.
        identity: For `describe`.
    """

    si_per_count: Array
    ranges: Array
    filter_lag_s: float
    identity: dict[str, str]


def fetch_settings(host: str, port: int, timeout_s: float) -> BoxSettings:
    """Read the page. This is the only HTTP request that the driver makes."""
    try:
        with closing(http.client.HTTPConnection(host, port, timeout=timeout_s)) as connection:
            connection.request("GET", PATH)
            with connection.getresponse() as response:
                if response.status != http.HTTPStatus.OK:
                    raise http.client.HTTPException(f"HTTP status {response.status}")
                page = response.read(_LARGEST_PAGE)
    except (OSError, http.client.HTTPException) as error:
        raise DeviceError(
            DEVICE,
            f"cannot read http://{host}:{port}{PATH} ({error}); check the Net F/T box's power "
            "and cable, and the cell's host",
        ) from error
    try:
        return parse_settings(page)
    except ValueError as error:
        raise DeviceError(DEVICE, f"the Net F/T box at {host} cannot be used: {error}") from error


def parse_settings(page: bytes) -> BoxSettings:
    """Interpret the page, raising `ValueError` for anything that would have to be guessed."""
    try:
        root = ElementTree.fromstring(page)
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"its settings page is not XML ({error})") from None
    fields = {element.tag: (element.text or "").strip() for element in root}

    if fields.get("comrdte", "Enabled").lower() != "enabled":
        raise ValueError("RDT is off; enable it on the box's Communications page")
    serial_number, ranges = fields.get("cfgcalsn", ""), _numbers(fields, "cfgmr", 6)
    if re.fullmatch(r"\D*0+", serial_number) or not (ranges > 0).all():
        raise ValueError(
            "its active configuration streams raw gauges, not forces; select your sensor's "
            "calibration on the box's Configurations page"
        )
    force_unit = _unit(fields, "cfgfu", FORCE_UNITS)
    torque_unit = _unit(fields, "cfgtu", TORQUE_UNITS)
    sizes = unit_sizes(force_unit, torque_unit)
    counts = counts_per_unit(_numbers(fields, "cfgcpf", 1)[0], _numbers(fields, "cfgcpt", 1)[0])
    tool_in_sensor, filter_hz = _tool_in_sensor(fields), _filter_hz(fields)
    return BoxSettings(
        si_per_count=wrench_matrix(tool_in_sensor) * (sizes / counts),
        ranges=ranges * sizes,
        filter_lag_s=1 / (math.tau * filter_hz),
        identity={
            "model": fields.get("prodname", "Net F/T"),
            "serial_number": serial_number,
            "units": f"{force_unit}, {torque_unit}",
            "filter": f"{filter_hz} Hz" if filter_hz < math.inf else "off",
            "tool_transform": "undone" if _is_set(fields["cfgtfx"]) else "none",
            "stored_bias": "yes" if _is_set(fields.get("setbias", "")) else "none",
        },
    )


def wrench_matrix(old_in_new: Pose) -> Array:
    """Return `Wrench.moved` as a matrix, shape (6, 6)."""
    columns = [Wrench(unit[:3], unit[3:]).moved(old_in_new) for unit in np.eye(6)]
    return np.column_stack([np.concatenate(column) for column in columns])


def _is_set(numbers: str) -> bool:
    return re.search("[1-9]", numbers) is not None


def _numbers(fields: dict[str, str], name: str, count: int) -> Array:
    if name not in fields:
        raise ValueError(f"its settings page lacks {name}, so the counts have no known meaning")
    try:
        numbers = [float(text) for text in fields[name].rstrip(";").split(";")]
    except ValueError:
        numbers = []
    if len(numbers) != count or not all(abs(number) < 1e12 for number in numbers):
        raise ValueError(f"its {name} is {fields[name][:80]!r}, not {count} number(s)")
    return np.array(numbers)


def _unit(fields: dict[str, str], name: str, units: dict[str, float]) -> str:
    """Go by the code, as the spellings are not documented, but let a known one confirm it."""

    def plain(spelling: str) -> str:
        return re.sub("[^a-z]", "", spelling.lower())

    spelling = fields.get(f"s{name}", "")
    spelt = next((unit for unit in units if plain(unit) == plain(spelling)), None)
    if name not in fields and spelt is not None:
        return spelt
    coded = unit_of(int(_numbers(fields, name, 1)[0]), units)
    if spelt not in (None, coded):
        raise ValueError(f"its {name} says {coded} but its s{name} says {spelling}")
    return coded


def _tool_in_sensor(fields: dict[str, str]) -> Pose:
    def in_si(values: Array, name: str, sizes: dict[str, float]) -> Array:
        unit = fields.get(name, "").lower()
        if values.any() and unit not in sizes:
            raise ValueError(f"its tool transform is in an unknown unit, {unit!r}; {mend}")
        return values * sizes.get(unit, 0.0)

    mend = "set it to zeros on the box's Configurations page"
    transform = _numbers(fields, "cfgtfx", 6)
    if np.count_nonzero(transform[3:]) > 1:
        raise ValueError(
            f"its tool transform turns about several axes, in an order that is not known; {mend}"
        )
    angles = in_si(transform[3:], "scfgtau", _ANGLES)
    return Pose(in_si(transform[:3], "scfgtdu", _DISTANCES), rotation_from_rpy(*angles))


def _filter_hz(fields: dict[str, str]) -> float:
    code = int(_numbers(fields, "setuserfilter", 1)[0]) if "setuserfilter" in fields else 0
    if not 0 <= code < len(_FILTERS_HZ):
        raise ValueError(f"its low-pass filter has the unknown code {code}; turn it off")
    if _FILTERS_HZ[code] < _LOWEST_FILTER_HZ:
        raise ValueError(
            f"its {_FILTERS_HZ[code]} Hz low-pass filter would show a contact too late; choose "
            f"{_LOWEST_FILTER_HZ} Hz or more on the box's Settings page"
        )
    return _FILTERS_HZ[code]
