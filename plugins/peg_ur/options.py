"""The `arm` and `force_sensor` sections of a cell with a UR arm, and its emulator's switches."""

from typing import Literal

from attrs import frozen

from peg_sdk import ArmTiming, CellSettings, SettingError, setting

PERIOD_S = 0.008
SLOTS = 4
"""The controller's registers hold so many set-points."""

SERVO_LAG_S = 0.034
"""Of `servoj` with a lookahead of 0.03 s, as a user of the maker's library measured on a UR10e."""


@frozen(kw_only=True)
class SensorOptions:
    """How to reach the controller."""

    host: str = setting(help="The controller's IP address or host name.")
    timeout: float = setting(5.0, unit="s", between=(0.05, 60), help="For connecting, and a reply.")

    def __attrs_post_init__(self) -> None:
        # The socket library would take an empty host for this computer.
        if not self.host or any(mark in self.host for mark in "/: "):
            raise SettingError(
                "host", f"{self.host!r} is not an IPv4 address or host name; give it with no port"
            )


@frozen(kw_only=True)
class ArmOptions(SensorOptions):
    """The same, and how late the arm is."""

    measured_delay: float | None = setting(
        None,
        unit="ms",
        between=(0, 2000),
        help="The delay that `peg-skill calibrate` measured. It can only raise the declared one.",
    )

    @property
    def timing(self) -> ArmTiming:
        """The period, and the delay with every slot full."""
        return ArmTiming(PERIOD_S, max(SLOTS * PERIOD_S + SERVO_LAG_S, self.measured_delay or 0.0))


def check_mount(_: SensorOptions, cell: CellSettings, __: ArmTiming | None) -> None:
    """Refuse a mount that is not the built-in sensor's."""
    mount = cell.mounts.force_sensor if cell.mounts else None
    if mount and (not mount.compensated or any(mount.position) or any(mount.pose_in_flange.rpy)):
        raise SettingError(
            "mounts.force_sensor",
            "a UR's own sensor reports in the flange frame and takes off the tool's weight; state "
            "`{position_mm: [0, 0, 0], compensated: true}`",
        )


@frozen(kw_only=True)
class Switches:
    """The emulated controller, and each thing about it that no source confirms."""

    model: Literal["ur3e", "ur5e", "ur10e"] = setting("ur5e", help="Which arm it says it is.")
    version: int = setting(5, between=(3, 10), help="Its major version: 3 is CB3, 5 e-Series.")
    calibrated: bool = setting(True, help="Whether its DH values differ from the nominal ones.")
    powered: bool = setting(True, help="Whether it starts with its brakes released.")
    zeroes_after: float = setting(
        0.0,
        unit="ms",
        between=(-40, 40),
        help="When the force sensor is zeroed, from the moment that a program shows as playing.",
    )
