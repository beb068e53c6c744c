"""A plugin of mock devices on the real clock: an arm whose peg meets springs in a square hole.

Each device appends what happens to it to the arm's journal file.
"""

import socket
import threading
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Literal

import numpy as np
from attrs import frozen

import peg_sdk as peg

HOLE = np.array([0.5, 0.0, 0.1])
DEPTH, PLAY, TIP, MASS, STIFFNESS = 0.004, 0.0005, 0.1, 0.1, 5000.0
DOWN = np.diag([1.0, -1.0, -1.0])

CELL = """\
part: {shape: square, size_mm: 30, clearance_mm: 1, depth_mm: 4}
hole:
  position_mm: [500, 0, 100]
  uncertainty: {lateral_mm: 0.2, height_mm: 0.2}
  approach_height_mm: 3
tool: {tip_mm: [0, 0, 100], mass_kg: 0.1, center_of_mass_mm: [0, 0, 0], stiffness_n_mm: [4, 6]}
mounts:
  force_sensor: {position_mm: [0, 0, 0]}
safety: {max_speed_mm_s: 50, max_reading_age_ms: 500}
arm: {type: rig, journal: journal.txt}
force_sensor: {type: rig}
"""

shared = SimpleNamespace(flange=None, journal=None)


@frozen(kw_only=True)
class Faults:
    fails: tuple[Literal["open", "stop", "close"], ...] = peg.setting((), help="Calls that raise.")


@frozen(kw_only=True)
class ArmOptions(Faults):
    journal: Path = peg.setting(help="Where calls are written down.")
    delay: float | None = peg.setting(0.016, unit="ms", between=(1, 500), help="Declared.")
    height: float = peg.setting(0.005, unit="mm", help="Of the tip at the start.")
    stop_time: float = peg.setting(0.0, unit="s", help="How long a stop takes.")
    sensor_port: int | None = peg.setting(None, help="Where to serve the force as lines of text.")


@frozen(kw_only=True)
class PolicyOptions:
    then: Literal["raise", "hang", "print"] = peg.setting(help="What it does from the fifth step.")


def write_down(line):
    with shared.journal.open("a") as journal:
        journal.write(f"{line}\n")


def wrench():
    x, y, z = shared.flange.position - (0, 0, TIP) - HOLE
    squeezed = np.array([x - np.clip(x, -PLAY, PLAY), y - np.clip(y, -PLAY, PLAY), 0.0]) * (z < 0)
    contact = DOWN @ (-STIFFNESS * (squeezed + np.array([0, 0, min(0.0, z + DEPTH)])))
    weight = DOWN @ (0, 0, -MASS * peg.GRAVITY)
    return peg.Wrench(contact + weight, np.cross((0, 0, TIP), contact))


class Mock(peg.Device):
    def __init__(self, options, context):
        self.options, self.context = options, context

    def call(self, name):
        write_down(f"{self.kind} {name}")
        if name in self.options.fails:
            raise peg.DeviceError(self.kind, f"no answer to {name}")

    def open(self):
        self.call("open")

    def close(self):
        self.call("close")


class Arm(Mock, peg.Arm):
    kind = "arm"

    def __init__(self, options, context):
        super().__init__(options, context)
        shared.journal = options.journal
        shared.flange = peg.Pose(HOLE + np.array([0, 0, TIP + options.height]), DOWN)
        self.started = False

    @property
    def timing(self):
        return peg.ArmTiming(0.008, self.options.delay)

    def open(self):
        super().open()
        if self.options.sensor_port:
            server = socket.create_server(("127.0.0.1", self.options.sensor_port))
            threading.Thread(target=_send_lines, args=(server,), daemon=True).start()

    def read(self):
        return peg.ArmState(self.context.clock.now(), shared.flange)

    def start(self):
        self.call("start")
        self.started = True

    def command(self, flange_in_base):
        self.call("command")
        shared.flange = flange_in_base

    def stop(self):
        self.call("stop")
        time.sleep(self.options.stop_time)
        self.call("stopped")
        self.started = False

    def close(self):
        if self.started and "stop" not in self.options.fails:
            self.stop()
        super().close()


class Sensor(Mock, peg.ForceSensor):
    kind = "force_sensor"

    def read(self):
        return peg.ForceReading(self.context.clock.now(), wrench())


class TwinSensor(Sensor):
    simulated = True


class Camera(Mock, peg.Camera):
    kind = "camera"

    def read(self):
        raise NotImplementedError


class World(Mock, peg.World):
    kind = "world"
    clock = peg.RealClock()

    def stage(self, task):
        self.staged = task

    release = truth = None


class Policy(peg.Policy):
    rate_hz = 50.0

    def __init__(self, options, context):
        self.options, self.context, self.steps = options, context, 0

    def act(self, observation):
        self.steps += 1
        if self.steps >= 5 and self.options.then == "raise":
            raise ZeroDivisionError("the policy broke")
        if self.steps >= 5 and self.options.then == "hang":
            write_down("policy hangs")
            time.sleep(100)
        print("chatter from a plugin")
        return observation.goal - observation.position


def _send_lines(server):
    with server, server.accept()[0] as connection, suppress(OSError):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while True:
            connection.sendall(f"{','.join(map(str, np.ravel(wrench())))}\n".encode())
            time.sleep(0.002)


@peg.hookimpl
def peg_components():
    def offer(kind, factory, options=Faults, name="rig", **more):
        factory = f"{__name__}:{factory}"
        return peg.Component(
            kind=kind, name=name, factory=factory, summary="A mock.", options=options, **more
        )

    return [
        offer(
            "arm",
            "Arm",
            ArmOptions,
            timing=lambda arm, _: arm.delay and peg.ArmTiming(0.008, arm.delay),
        ),
        offer("force_sensor", "Sensor"),
        offer("force_sensor", "TwinSensor", name="rig_twin", simulated=True),
        offer("camera", "Camera"),
        offer("world", "World", simulated=True),
        offer("policy", "Policy", PolicyOptions),
    ]
