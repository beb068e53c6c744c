"""Each check passes a sound plugin, and catches it when it is broken in one way."""

import itertools
import threading
import time
from functools import partial

import attrs
import numpy as np
import pytest

import peg_sdk as peg
from peg_sdk import testing
from peg_sdk.testing import ConformanceError
from peg_sdk.testing.specimens import TASK
from tests.testing import sound
from tests.testing.sound import HANGING, HOME


def variant(base, **changes):
    return type(base.__name__, (base,), changes)()


def check_device(check, device, **options):
    return check(device, clock=device.clock, **options)


check_arm = partial(check_device, testing.check_arm, allow_motion=True)
check_camera = partial(check_device, testing.check_camera, sees_red=True)
check_sensor = partial(check_device, testing.check_force_sensor, load=HANGING)


def cases(*rows):
    return pytest.mark.parametrize(("message", "changes"), rows, ids=[row[0] for row in rows])


def test_sound_plugins_pass_and_are_measured():
    assert check_arm(sound.Arm())["lag_ms"] == pytest.approx(200, abs=9)
    assert check_camera(sound.Camera())["seen_rate_hz"] == pytest.approx(30)
    assert check_sensor(sound.Sensor())["force_noise_n"] == pytest.approx(0, abs=1e-9)
    assert testing.check_policy(sound.Policy())["miss_mm"] == pytest.approx(0, abs=1e-9)
    found = testing.check_locator(sound.Locator(), hole_in_base=sound.Locator.hole)
    assert found["error_mm"] == 0
    assert testing.check_compliance(sound.Damper())["peak_force_n"] == pytest.approx(5)
    assert testing.check_search(sound.Search())["bare_rim_s"] == pytest.approx(0.8, abs=0.01)
    assert "apply_cpu_ms" in testing.check_augmentation(sound.Augmentation())
    assert testing.check_world(sound.World())["times_real_time"] > 1


def test_a_class_in_place_of_an_object_is_named():
    with pytest.raises(ConformanceError, match=r"is a class; it must be a peg_sdk\.Camera"):
        testing.check_camera(sound.Camera)


def test_a_real_arm_is_neither_started_nor_commanded_unless_allowed():
    arm = variant(sound.Arm, start=lambda self: pytest.fail("started"))
    assert "lag_ms" not in check_arm(arm, allow_motion=False)
    assert arm.commands == 0


def test_a_twin_is_moved_unasked_and_left_where_it_began():
    arm = variant(sound.Arm, simulated=True)
    check_arm(arm, allow_motion=False)
    assert arm.commands > 100
    assert arm.pose.position == pytest.approx(HOME.position)


def commanding(change):
    return lambda self, pose: sound.Arm.command(self, change(pose))


def test_an_arm_that_runs_away_is_stopped_and_closed_at_once():
    arm = variant(sound.Arm, command=commanding(lambda pose: pose @ peg.Pose((0, 0, 0.1))))
    with pytest.raises(ConformanceError, match="went 100 mm on set-points within 4 mm"):
        check_arm(arm)
    assert (arm.started, arm.is_open) == (False, False)
    assert arm.commands < 30


def stop_on_the_main_thread_only(self):
    if threading.current_thread() is not threading.main_thread():
        raise RuntimeError("wrong thread")
    sound.Arm.stop(self)


def reading_with(**fields):
    return lambda self: sound.Arm.reading(self)._replace(**fields)


class FixedKinematics(peg.Kinematics):
    def forward(self, joints):
        return HOME @ peg.Pose((0, 0, -0.18))

    def inverse(self, flange_in_base, near):
        return tuple(near)


@cases(
    ("metres, not millimetres", {"pose": peg.Pose(1e3 * HOME.position)}),
    ("mirrors or stretches", {"pose": peg.Pose(HOME.position, np.diag((-1.0, 1, 1)))}),
    ("radians, not degrees", {"reading": reading_with(joints=(0, -90, 90, 0, 90, 0))}),
    (
        "not a tool centre point",
        {"reading": reading_with(joints=(0,) * 6), "kinematics": FixedKinematics()},
    ),
    ("not milliseconds or hertz", {"timing": peg.ArmTiming(8, 200)}),
    ("state the whole delay", {"timing": peg.ArmTiming(0.008, 0.016)}),
    ("before start.. must raise StateError", {"started": True}),
    ("drop the queued set-points", {"stop": lambda self: setattr(self, "started", False)}),
    ("after stop.. must raise StateError", {"stop": lambda self: self.queue.clear()}),
    ("from another thread must be harmless", {"stop": stop_on_the_main_thread_only}),
    (
        "the same frames and units",
        {"command": commanding(lambda pose: peg.Pose(pose.position, HOME.rotation))},
    ),
)
def test_a_broken_arm_is_caught(message, changes):
    with pytest.raises(ConformanceError, match=message):
        check_arm(variant(sound.Arm, **changes))


def restamped(self):
    self.clock.time_s += 1e-5
    return sound.Camera.reading(self)._replace(time_s=self.clock.now())


def one_buffer(self):
    image = vars(self).setdefault("buffer", sound.Camera.image(self))
    image[0, 0, 0] = int(30 * self.clock.now()) % 256
    return image


def dark_at_first(self):
    return sound.Camera.image(self) >> 4 * (self.clock.now() < self.opened_s + 0.2)


@cases(
    ("convert BGR to RGB", {"image": lambda self: sound.Camera.image(self)[..., ::-1]}),
    ("of uint8", {"image": lambda self: sound.Camera.image(self) / 255}),
    ("scale the intrinsics", {"image": lambda self: sound.Camera.image(self)[::2, ::2]}),
    ("copy it", {"image": lambda _: np.frombuffer(bytes(9216), np.uint8).reshape(48, 64, 3)}),
    ("focal lengths in pixels", {"lens": attrs.evolve(sound.Camera.lens, fx=1.9, fy=1.9)}),
    ("from the top left", {"lens": attrs.evolve(sound.Camera.lens, cx=0.5, cy=0.5)}),
    ("a frozen stream would look fresh", {"reading": restamped}),
    ("not a reused buffer", {"image": one_buffer}),
    ("until exposure has settled", {"image": dark_at_first}),
)
def test_a_broken_camera_is_caught(message, changes):
    with pytest.raises(ConformanceError, match=message):
        check_camera(variant(sound.Camera, **changes))


def open_once(self):
    if hasattr(self, "opened_s"):
        raise OSError("the socket is closed")
    sound.Sensor.open(self)


@cases(
    ("scale counts to newtons", {"wrench": HANGING._replace(force=1e6 * HANGING.force)}),
    ("not N·mm", {"wrench": HANGING._replace(torque=1e3 * HANGING.torque)}),
    ("what the tool does to the sensor", {"wrench": HANGING._replace(force=-HANGING.force)}),
    ("with no tare", {"wrench": peg.Wrench(np.zeros(3), np.zeros(3))}),
    ("NaN or infinity", {"wrench": HANGING._replace(force=np.full(3, np.nan))}),
    ("numpy array of shape", {"wrench": HANGING._replace(force=[0, 0, 9.81])}),
    ("not the wall clock", {"stamp": lambda self: time.time()}),
    ("did not rise", {"stamp": lambda self: self.opened_s}),
    ("ran backward", {"stamp": lambda self: 2 * self.opened_s - self.clock.now()}),
    ("keep only the newest", {"stamp": lambda self: (self.opened_s + self.clock.now()) / 2}),
    ("before open.. must raise StateError, but", {"is_open": True}),
    ("must raise StateError, not AttributeError", {"read": lambda self: self.socket}),
    ("after close.. must raise StateError", {"close": lambda self: None}),
    ("open.. after close.. must be harmless", {"open": open_once}),
    ("dict of strings", {"describe": lambda self: {"serial": 7}}),
)
def test_a_broken_force_sensor_is_caught(message, changes):
    with pytest.raises(ConformanceError, match=message):
        check_sensor(variant(sound.Sensor, **changes))


def test_a_read_that_waits_is_caught():
    sensor = variant(sound.Sensor, stamp=lambda self: time.sleep(0.003) or time.monotonic())
    sensor.clock = peg.RealClock()
    with pytest.raises(ConformanceError, match="stalls the control loop"):
        check_sensor(sensor)


def test_a_thread_left_running_is_caught(monkeypatch):
    monkeypatch.setattr("peg_sdk.testing.device.THREAD_END_S", 0.05)
    done = threading.Event()

    def open_with_thread(self):
        sound.Sensor.open(self)
        threading.Thread(target=done.wait, name="receiver").start()

    try:
        with pytest.raises(ConformanceError, match=r"left threads running \(receiver"):
            check_sensor(variant(sound.Sensor, open=open_with_thread))
    finally:
        done.set()


def in_place(self, observation):
    return np.subtract(observation.goal, observation.position, out=observation.goal)


NOISE = np.random.default_rng(0)
TINY = np.full(3, 0.0005)


def turning(turn):
    def act(self, seen):
        return np.append(seen.goal - seen.position, turn(seen))

    return {"turns_peg": True, "act": act}


def on_rim(steer):
    def act(self, seen):
        return steer(seen) if seen.on_rim else seen.goal - seen.position

    return {"acts_in_contact": True, "act": act}


def test_a_sound_policy_may_turn_the_peg_or_act_in_contact():
    for changes in turning(lambda seen: seen.goal_yaw - seen.yaw), on_rim(lambda seen: TINY):
        assert testing.check_policy(variant(sound.Policy, **changes))["miss_mm"] < 1e-6


@cases(
    ("that leads to the goal", {"act": lambda self, seen: seen.goal}),
    ("not millimetres", {"act": lambda self, seen: 1e3 * (seen.goal - seen.position)}),
    ("of shape .3,.", {"act": lambda self, seen: np.zeros(6)}),
    ("changed its observation", {"act": in_place}),
    (
        "exploration noise",
        {"act": lambda self, seen: NOISE.normal(seen.goal - seen.position, 1e-4)},
    ),
    ("calls a second", {"rate_hz": 0}),
    ("cannot be pickled", {"uses_image": True}),
    ("of shape .4,.", {"turns_peg": True}),
    ("leads to goal_yaw", turning(lambda seen: seen.yaw - seen.goal_yaw)),
    ("not degrees", turning(lambda seen: np.degrees(seen.goal_yaw - seen.yaw))),
    ("never moves across", on_rim(lambda seen: np.array((0, 0, -0.001)))),
    ("on the rim at 0 N holds NaN", on_rim(lambda seen: np.where(seen.wrench[2], TINY, np.nan))),
    ("on the rim at 5 N; give metres", on_rim(lambda seen: 1e3 * TINY)),
    ("exploration noise", on_rim(lambda seen: NOISE.normal(TINY, 1e-4))),
)
def test_a_broken_policy_is_caught(message, changes):
    with pytest.raises(ConformanceError, match=message):
        testing.check_policy(variant(sound.Policy, **changes))


@cases(
    ("in the arm's base frame", {"hole": peg.Pose((0.002, 0, 0))}),
    ("z pointing out", {"hole": peg.Pose.from_rpy(TASK.hole.position, (np.pi, 0, 0))}),
    ("not square millimetres", {"variance": 0.25}),
    ("some doubt left", {"variance": 0}),
    ("widen the covariance", {"variance": 1e-9}),
    ("return Unseen", {"sees": lambda self, frame: True}),
    ("did not find the hole", {"sees": lambda self, frame: False}),
    ("drew on its image", {"sees": lambda self, frame: frame.image.fill(1)}),
    ("forget all views", {"reset": lambda self, *_: vars(self).setdefault("views", 0)}),
)
def test_a_broken_locator_is_caught(monkeypatch, message, changes):
    for name, value in changes.items():  # On the class itself, so that it still pickles.
        monkeypatch.setattr(sound.Locator, name, value)
    with pytest.raises(ConformanceError, match=message):
        testing.check_locator(
            sound.Locator(), hole_in_base=TASK.hole.pose_in_base @ peg.Pose((0.003, 0, 0))
        )


def stepping(signs):
    return lambda *arguments: sound.Damper.step(*arguments) * signs


def drifting(self, *arguments, calls=itertools.count()):  # noqa: B008
    return sound.Damper.step(self, *arguments) + np.eye(6)[0] * 1e-9 * next(calls)


@cases(
    ("yield to a load along z", {"step": stepping((1, 1, -1, 1, 1, 1))}),
    ("yield to a load along y", {"step": stepping((1, -1, 1, 1, 1, 1))}),
    ("is balance", {"step": lambda self, *given: sound.Damper.step(self, *given[:2], -given[2])}),
    ("clamp to contact.max_speed", {"step": stepping(1e3)}),
    ("derive the gains from the contact", {"damping": 20}),
    ("clear all state", {"step": drifting}),
)
def test_a_broken_compliance_controller_is_caught(message, changes):
    with pytest.raises(ConformanceError, match=message):
        testing.check_compliance(variant(sound.Damper, **changes))


@cases(
    ("shifts, turns or mirrors", {"apply": lambda _, images, rng: np.roll(images, 1, -1)}),
    ("no longer where its label says", {"apply": lambda _, images, rng: images[..., ::-1]}),
    ("changed its input", {"apply": lambda _, images, rng: np.square(images, out=images)}),
    ("keep float32", {"apply": lambda _, images, rng: images * np.float64(0.5)}),
    ("keep that scale", {"apply": lambda _, images, rng: images * 255}),
    ("from rng", {"apply": lambda _, images, rng: images * NOISE.random()}),
    ("must perturb", {"apply": lambda _, images, rng: images}),
    ("of shape", {"apply": lambda _, images, rng: images.transpose(0, 2, 3, 1)}),
)
def test_a_broken_augmentation_is_caught(message, changes):
    with pytest.raises(ConformanceError, match=message):
        testing.check_augmentation(variant(sound.Augmentation, **changes))


AT_REST = sound.World.at_rest


@cases(
    ("counts as seated", {"at_rest": AT_REST._replace(seated=True)}),
    ("not weight", {"at_rest": AT_REST._replace(peak_force_n=4.9)}),
    ("z points out of the hole", {"at_rest": AT_REST._replace(tip_in_hole=peg.Pose((0, 0, -0.2)))}),
    ("release.. must be harmless", {"release": lambda self: self.peg}),
)
def test_a_broken_world_is_caught(message, changes):
    with pytest.raises(ConformanceError, match=message):
        testing.check_world(variant(sound.World, **changes))


@cases(
    ("not a duration", {"sleep_until": lambda self, s: setattr(self, "time_s", self.time_s + s)}),
    ("return at once", {"sleep_until": lambda self, s: setattr(self, "time_s", s)}),
    ("only inside sleep_until", {"now": lambda self: time.monotonic()}),
)
def test_a_world_with_a_broken_clock_is_caught(message, changes):
    with pytest.raises(ConformanceError, match=message):
        testing.check_world(sound.World(variant(sound.SteppedClock, **changes)))


def drifting_start(self, brief):
    self.passes_left, self.start = 1, self.start + 1e-5 * np.eye(6)[0]


@cases(
    ("setback.. leads 2000.0 mm", {"setback": lambda self, brief: np.array((2.0, 0))}),
    ("no pass at all", {"passes": 0}),
    ("next_pass.. returns must be a numpy array of shape .6,.", {"start": np.zeros(2)}),
    ("next_pass.. leads 19.0 mm", {"start": 0.02 * np.eye(6)[0]}),
    ("step.. leads 7.0 mm", {"periods": 500}),
    ("give metres a second", {"twist": 5 * np.eye(6)[0]}),
    ("unless it is a SearchEnd", {"step": lambda self, feel: "caught"}),
    ("keep to brief.most_yaw", {"twist": 0.2 * np.eye(6)[5]}),
    ("straighten up first", {"twist": 0.05 * np.eye(6)[3]}),
    ("over 120 s", {"passes": np.inf, "periods": 1}),
    ("did not end as CAUGHT", {"has_dropped": lambda self, feel: feel.depth < -0.001}),
    ("changed what it was told", {"has_dropped": lambda self, feel: feel.wrench.fill(0)}),
    ("forget all state", {"reset": drifting_start}),
)
def test_a_broken_search(message, changes):
    with pytest.raises(ConformanceError, match=message):
        testing.check_search(variant(sound.Search, **changes))
