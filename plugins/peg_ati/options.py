"""Options of the drivers, and switches of the emulators."""

import re
from typing import Literal

from attrs import frozen

from peg_sdk import SettingError, setting


@frozen(kw_only=True)
class NetOptions:
    """Where a Net F/T box is."""

    host: str = setting(help="The box's IPv4 address or host name.")
    rdt_port: int = setting(49152, between=(1, 65535), help="The UDP port of its stream.")
    http_port: int = setting(80, between=(1, 65535), help="The port of its settings pages.")
    connect_timeout: float = setting(
        2.0, unit="s", between=(0.05, 60), help="For the settings page, and again for the stream."
    )

    def __attrs_post_init__(self) -> None:
        if not re.fullmatch(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?", self.host, re.ASCII):
            raise SettingError(
                "host",
                f"{self.host!r} is not an address; give the Net F/T box's IPv4 address or host "
                "name alone, with no http:// or port",
            )


@frozen(kw_only=True)
class SerialOptions:
    """Where a Digital F/T sensor is."""

    port: str = setting(help="The RS-485 adapter's device, best by its /dev/serial/by-id/ name.")
    baud: Literal[1250000, 115200, 19200] = setting(1250000, help="As set in the sensor.")
    calibration: int = setting(1, between=(1, 16), help="Which stored calibration to use.")
    reply_timeout: float = setting(
        0.5, unit="s", between=(0.05, 10), help="For each reply while connecting."
    )

    def __attrs_post_init__(self) -> None:
        if not self.port.startswith("/"):
            raise SettingError(
                "port",
                f"{self.port!r} is not a device; give the adapter's full path, as "
                "`ls /dev/serial/by-id/*` shows it",
            )


@frozen(kw_only=True)
class EmulatorOptions:
    """What both emulators share: the transducer, its units and the pace of sending."""

    calibration: Literal["SI-145-5", "SI-290-10", "SI-580-20"] = setting(
        "SI-580-20", help="The Mini45's calibration, which sets its ranges."
    )
    quantized: bool = setting(False, help="Round the load to the calibration's resolution.")
    yaw: float = setting(
        0.0, unit="deg", between=(-360, 360), help="The sensor's axes, turned about z."
    )
    force_unit: Literal["lbf", "N", "klbf", "kN", "kgf", "gf"] = setting("N", help="On the wire.")
    torque_unit: Literal["lbf-in", "lbf-ft", "Nm", "Nmm", "kgf-cm", "kNm"] = setting(
        "Nm", help="On the wire."
    )
    counts_per_force: int = setting(1_000_000, between=(1, 2e9), help="Counts in a force unit.")
    counts_per_torque: int = setting(1_000_000, between=(1, 2e9), help="Counts in a torque unit.")
    rate: float = setting(7000.0, unit="hz", between=(1, 7000), help="Samples a second.")
    burst: float = setting(
        0.001, unit="ms", between=(0.2, 20), help="Samples due are sent together this often."
    )


@frozen(kw_only=True)
class NetEmulatorOptions(EmulatorOptions):
    """A Net F/T box's settings, and both ways of each behaviour that no source confirms."""

    tool_offset: tuple[float, float, float] = setting(
        (0.0, 0.0, 0.0), unit="mm", between=(-1000, 1000), help="The box's tool transform."
    )
    tool_angles: tuple[float, float, float] = setting(
        (0.0, 0.0, 0.0), unit="deg", between=(-360, 360), help="Its turns about x, y and z."
    )
    filter: int = setting(0, between=(0, 12), help="The low-pass code shown; none is applied.")
    rdt_enabled: bool = setting(True, help="If false, nothing streams.")
    buffer_size: int = setting(10, between=(1, 40), help="Records a datagram when buffered.")
    first_sample: int = setting(0, between=(0, 2**32 - 1), help="The F/T counter at power-on.")
    lost_starts: int = setting(0, between=(0, 100), help="Ignore this many start requests.")
    page: dict[str, str | None] | None = setting(
        None, help="Elements of the settings page to replace, or with null to leave out."
    )
    abandoned_stream_ends: bool = setting(False, help="Stop once the client's port is closed.")
    saturation_latches: bool = setting(False, help="Saturation shows until a power cycle.")
    bias_ends_stream: bool = setting(False, help="After a bias the stream must be started again.")
    bias_survives_power_cycle: bool = setting(False, help="A bias outlasts `power_cycle`.")


@frozen(kw_only=True)
class SerialEmulatorOptions(EmulatorOptions):
    """A Digital F/T's settings, and both ways of each behaviour that no source confirms."""

    baud: Literal[1250000, 115200, 19200] = setting(1250000, help="Caps the rate.")
    echo: bool = setting(False, help="The adapter hands back what the host sends.")
    ragged: bool = setting(False, help="Cut bursts at arbitrary bytes, as a USB adapter does.")
    streaming: bool = setting(False, help="An earlier program left the stream running.")
    start_delay: float = setting(
        0.02, unit="ms", between=(0, 100), help="From the start reply to the first sample."
    )
    needs_gains: bool = setting(True, help="Readings are wrong until gains and offsets are set.")
    locked_write: Literal["refused", "ignored", "silent"] = setting(
        "refused", help="A write while locked gets an exception, a normal reply, or none."
    )
    saturation_sets_error: bool = setting(False, help="A saturated gauge raises the error bit.")
    any_byte_stops: bool = setting(False, help="Fewer than 14 bytes also stop the stream.")
