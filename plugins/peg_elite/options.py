"""The `arm` section of a cell with an Elite arm."""

from attrs import frozen

from peg_sdk import ArmTiming, SettingError, setting

SLACK_PERIODS = 2
"""How many periods early a point may join the queue. The declared delay includes them."""


@frozen(kw_only=True)
class EliteOptions:
    """How to reach the controller and how to stream to it."""

    host: str = setting(help="The controller's IP address or host name.")
    lookahead: float | None = setting(
        None,
        unit="ms",
        between=(10, 1000),
        help="How long the controller queues each point; start with 200. Needed to move.",
    )
    measured_delay: float | None = setting(
        None,
        unit="ms",
        between=(0, 2000),
        help="The delay that `peg-skill calibrate` measured. It can only raise the declared one.",
    )
    period: float = setting(0.008, unit="ms", between=(2, 100), help="Between streamed points.")
    smoothness: float = setting(0.5, between=(0, 1), help="The controller's smoothing gain.")
    command_port: int = setting(8055, between=(1, 65535), help="The JSON-RPC port.")
    state_port: int = setting(8056, between=(1, 65535), help="The state stream's port.")
    timeout: float = setting(
        5.0, unit="s", between=(0.05, 60), help="For connecting and for a reply while not moving."
    )

    def __attrs_post_init__(self) -> None:
        # The socket library would take an empty host for this computer.
        if not self.host or "/" in self.host or ":" in self.host or " " in self.host:
            raise SettingError(
                "host", f"{self.host!r} is not an IPv4 address or host name; give it with no port"
            )
        if self.lookahead is not None and self.lookahead < 4 * self.period - 1e-9:
            raise SettingError(
                "lookahead",
                f"must be at least four periods ({4e3 * self.period:g} ms), or the queue runs dry",
            )
        for name, seconds in (("period", self.period), ("lookahead", self.lookahead or 0)):
            if abs(1e3 * seconds - round(1e3 * seconds)) > 1e-6:
                raise SettingError(name, "the controller takes whole milliseconds")

    @property
    def timing(self) -> ArmTiming | None:
        """The period and delay, or None while the lookahead is not stated."""
        if self.lookahead is None:
            return None
        queued = self.lookahead + SLACK_PERIODS * self.period
        return ArmTiming(self.period, max(queued, self.measured_delay or 0.0))
