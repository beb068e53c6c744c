"""The real driver joined to the emulator."""

import json
import socket
import time

from peg_elite.arm import EliteArm
from peg_elite.emulator import EliteEmulator, Switches
from peg_elite.options import EliteOptions
from peg_sdk import Pose, RealClock

PUT = "tt_put_servo_joint_to_buf"
PERIOD_S = 0.008

# Recorded from a real EC616 with a zero tool (fszhangYi/sensors-arm).
EC616_LENGTHS_MM = (182, 184.553, 478.359, 126.947, 361.183, 116.553, 116.439, 109.807)
EC616_JOINTS_DEG = (182.428719, -99.039256, 102.540031, -88.000928, 95.947092, -2.697401)
EC616_FLANGE = (-382.575459, -201.929689, 512.490545, 3.05005150, 0.10773760, 1.65033455)


class Rig:
    def __init__(self, served=None, **switches):
        self.emulator = EliteEmulator(Switches(**switches))
        self.section = self.emulator.serve(served)
        self.arms = []

    def driver(self, **options):
        where = {key: self.section[key] for key in ("host", "command_port", "state_port")}
        self.arms.append(EliteArm(EliteOptions(**{**where, "lookahead": 0.2, **options})))
        return self.arms[-1]

    def opened(self, **options):
        arm = self.driver(**options)
        arm.open()
        return arm

    def started(self, **options):
        arm = self.opened(**options)
        arm.start()
        return arm

    def height(self):
        return self.emulator.arm.read().flange_in_base.position[2]

    def stays_still(self, seconds=0.25):
        before = self.height()
        time.sleep(seconds)
        return abs(self.height() - before) < 2e-6

    def close(self):
        try:
            self.emulator.recover()
            for arm in self.arms:
                arm.close()
        finally:
            self.emulator.close()


class RawClient:
    """Speaks to the command port with none of the driver's code."""

    def __init__(self, rig):
        self.socket = socket.create_connection(("127.0.0.1", rig.section["command_port"]), 5)
        self.lines = self.socket.makefile("rb")

    def send(self, method, **params):
        request = {"jsonrpc": "2.0", "method": method, "params": params, "id": 7}
        self.socket.sendall(json.dumps(request).encode() + b"\n")

    def line(self, method, **params):
        self.send(method, **params)
        return self.lines.readline()

    def ask(self, method, **params):
        return json.loads(json.loads(self.line(method, **params))["result"])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.lines.close()
        self.socket.close()


def descend(arm, points, speed=0.02, then_hold=0, each=None):
    """Command a steady descent as the skill does: paced, and catching up after an overrun."""
    clock, top = RealClock(), arm.read().flange_in_base
    began = clock.now()
    for index in range(points + then_hold):
        drop = speed * PERIOD_S * min(index, points - 1)
        target = Pose(top.position - (0, 0, drop), top.rotation)
        arm.command(target)
        if each:
            each(index)
        clock.sleep_until(began + (index + 1) * PERIOD_S)
    return target


def eventually(condition, seconds=5.0):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
