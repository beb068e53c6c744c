"""The emulator's options."""

from typing import Literal

from attrs import frozen

from peg_elite.alarms import POWER_ON_ALARM
from peg_sdk import setting


@frozen(kw_only=True)
class Switches:
    """Each way in which real controllers differ, or may: few of them are documented."""

    firmware: str = setting("V3.19.2", help="Before V3.12.2 the power calls are missing.")
    subtype: int = setting(6, help="3, 6, 12 or 16 for an EC63, EC66, EC612 or EC616.")
    lengths: tuple[float, float, float, float, float, float, float, float] | None = setting(
        None,
        unit="mm",
        between=(0, 1000),
        help="The eight calibrated lengths of getDH. Left out, those of the arm served.",
    )
    lengths_reordered: bool = setting(False, help="getDH gives the lengths in another order.")
    cold: bool = setting(False, help="Begin with the power off and the brakes closed.")
    standing_alarm: str | None = setting(None, help="The code of an alarm that is active at first.")
    old_alarms: tuple[str, ...] = setting((), help="Codes of cleared alarms, oldest first.")
    power_on_alarms: tuple[str, ...] = setting(
        (POWER_ON_ALARM,), help="The codes that turning the power on raises."
    )
    newest_alarm: Literal["first", "last"] = setting("first", help="Its place in getAlarmNum.")
    brakes_open_at: Literal["clear_alarm", "servo_on"] = setting(
        "clear_alarm", help="Which call releases the brakes."
    )
    brake_release: float = setting(
        0.0, unit="ms", between=(0, 60000), help="From that call until the brakes are open."
    )
    brake_test: float = setting(
        0.0, unit="ms", between=(0, 5000), help="After servos and brakes are ready, refuse motion."
    )
    precise: bool = setting(True, help="Whether the encoders have been calibrated.")
    speed_override: float = setting(100.0, between=(0.05, 100), help="The pendant's, in percent.")
    override_slows_stream: bool = setting(False, help="Whether it applies to streamed points.")

    refusal: Literal["error", "false"] = setting("error", help="Refuse with -32693, or false.")
    malformed: Literal["error", "ignore", "hang_up"] = setting(
        "error", help="What a line that is no request brings."
    )
    replies: Literal["whole", "split", "merged"] = setting(
        "whole", help="Each reply in one write, in two, or behind a repeat of an earlier one."
    )
    reply_delay: float = setting(0.0, unit="ms", between=(0, 5000), help="Before each reply.")
    errors_when_quiet: bool = setting(True, help="Report refused points even with replies off.")
    joint_count: Literal[6, 8] = setting(6, help="The length of joint lists, given and taken.")
    running_delay: float = setting(
        0.0, unit="ms", between=(0, 5000), help="From accepting a motion until state 3 shows."
    )

    frame_period: float = setting(0.008, unit="ms", between=(2, 100), help="Between state frames.")
    frame_size: Literal[365, 607, 1024] = setting(1024, help="Of a state frame, in bytes.")
    servo_ready_means: Literal["servos", "brakes"] = setting(
        "servos", help="What a frame's servoReady field reports."
    )
    state_port_open: bool = setting(True, help="False refuses connections to the state port.")

    wait_from: Literal["first_point", "init"] = setting(
        "first_point", help="When the lookahead begins to count."
    )
    extra_delay: float = setting(
        0.0, unit="ms", between=(0, 2000), help="Dead time beyond the lookahead."
    )
    queue_drift: float = setting(
        0.0, between=(-50, 100), help="How much longer than stated each point takes, in percent."
    )
    reopen_delay: float = setting(
        0.0, unit="ms", between=(0, 5000), help="From clearing a stream until it shows as closed."
    )
    empty_queue: Literal["hold", "wait_again", "alarm"] = setting(
        "hold", help="Run dry: take the next point at once, after another lookahead, or never."
    )
    queue_size: int = setting(1000, between=(1, 100000), help="One point more is an alarm.")
    running_while_streaming: bool = setting(True, help="Whether an open stream shows as state 3.")
    disconnect: Literal["run_out", "clear"] = setting(
        "run_out", help="What becomes of queued points when the client hangs up."
    )
    smoothing: float = setting(
        0.0,
        unit="ms",
        between=(0, 1000),
        help="Time constant of a filter on the points, which also softens braking.",
    )
