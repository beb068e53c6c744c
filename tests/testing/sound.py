"""Small plugins that keep their contracts, for the tests to break one way at a time."""

import math
from collections import deque

import numpy as np

import peg_sdk as peg
from peg_sdk.testing.specimens import TASK

HOME = peg.Pose.from_rpy((0.5, 0.1, 0.4), (math.pi, 0, 0.7))
HANGING = peg.Wrench(np.array((0, 0, 9.81)), np.array((0.1, -0.2, 0)))


class SteppedClock(peg.Clock):
    simulated = True
    time_s = 100.0

    def now(self):
        return self.time_s

    def sleep_until(self, time_s):
        self.time_s = max(self.time_s, time_s)


class Connected:
    is_open = False

    def __init__(self, clock=None):
        self.clock = clock or SteppedClock()

    def open(self):
        self.is_open = True
        self.opened_s = self.clock.now()

    def close(self):
        self.is_open = False

    def read(self):
        if not self.is_open:
            raise peg.StateError("not open")
        return self.reading()


class Arm(Connected, peg.Arm):
    timing = peg.ArmTiming(0.008, 0.2)
    true_delay_s = 0.2
    started = False
    pose = HOME

    def __init__(self, clock=None):
        super().__init__(clock)
        self.queue = deque()
        self.commands = 0

    def reading(self):
        while self.queue and self.queue[0][0] <= self.clock.now():
            self.pose = self.queue.popleft()[1]
        return peg.ArmState(self.clock.now(), self.pose)

    def start(self):
        self.started = True

    def command(self, flange_in_base):
        if not self.started:
            raise peg.StateError("not started")
        self.commands += 1
        self.queue.append((self.clock.now() + self.true_delay_s, flange_in_base))

    def stop(self):
        self.started = False
        self.queue.clear()


class Camera(Connected, peg.Camera):
    lens = peg.Intrinsics(64, 48, 40, 40, 31.5, 23.5)

    def image(self):
        return np.full((48, 64, 3), (200, 20, 20), np.uint8)

    def reading(self):
        return peg.Frame(int(30 * self.clock.now()) / 30, self.image(), self.lens)


class Sensor(Connected, peg.ForceSensor):
    wrench = HANGING

    def stamp(self):
        return self.clock.now()

    def reading(self):
        return peg.ForceReading(self.stamp(), self.wrench)


class Policy(peg.Policy):
    def act(self, observation):
        return observation.goal - observation.position


class Locator(peg.Locator):
    hole = TASK.hole.pose_in_base @ peg.Pose((0.002, 0, 0))
    variance = 1e-6

    def reset(self, task, mount):
        self.views = 0

    def sees(self, frame):
        return frame.image.any()

    def update(self, frame, flange_in_base):
        if not self.sees(frame):
            return peg.Unseen("the image is dark")
        self.views += 1
        return peg.Estimate(self.hole, np.eye(4) * self.variance / self.views)


class Damper(peg.ComplianceController):
    damping = 3000

    def reset(self, contact):
        self.max_speed = contact.max_speed

    def step(self, wrench, deviation, reference_force):
        error = wrench.force - (0, 0, reference_force)
        return np.concatenate((peg.clip_norm(error / self.damping, self.max_speed), np.zeros(3)))


class Search(peg.Search):
    twist = np.array((0.005, 0, 0, 0, 0, 0))
    start = np.zeros(6)
    passes, periods = 2, 50

    def reset(self, brief):
        self.passes_left = self.passes

    def next_pass(self, setpoint):
        self.passes_left, self.periods_left = self.passes_left - 1, self.periods
        return self.start if self.passes_left >= 0 else None

    def has_dropped(self, feel):
        return feel.depth > 0.001

    def step(self, feel):
        if self.has_dropped(feel):
            return peg.SearchEnd.CAUGHT
        self.periods_left -= 1
        return self.twist if self.periods_left else peg.SearchEnd.MISSED


class Augmentation(peg.Augmentation):
    def apply(self, images, rng):
        return images * np.float32(rng.uniform(0.5, 1.5))


class World(Connected, peg.World):
    at_rest = peg.Truth(False, 0.0, False, peg.Pose((0, 0, 0.2)))

    def stage(self, task):
        pass

    def release(self):
        pass

    def truth(self):
        return self.at_rest
