"""With all devices running together, the readings are good enough for the skill. Nothing moves."""

import numpy as np

WATCH_S = 1.0


def each_period(cell):
    start_s, period_s = cell.clock.now(), cell.arm.timing.period_s
    for tick in range(round(WATCH_S / period_s)):
        cell.clock.sleep_until(start_s + tick * period_s)
        yield


def test_no_reading_grows_stale(cell, measure):
    safety = cell.settings.safety
    limits_s = {"arm": safety.max_reading_age, "force_sensor": safety.max_reading_age}
    if cell.camera:
        limits_s["camera"] = safety.max_frame_age
    oldest_s = dict.fromkeys(limits_s, 0.0)
    for _ in each_period(cell):
        for name in limits_s:
            now_s = cell.clock.now()
            oldest_s[name] = max(oldest_s[name], now_s - getattr(cell, name).read().time_s)
    measure({f"{name}_oldest_ms": 1e3 * age_s for name, age_s in oldest_s.items()})
    stale = [name for name in limits_s if oldest_s[name] > limits_s[name]]
    assert not stale, "the skill would stop on these; check the link, and the load on this host"


def test_force_noise_cannot_pass_for_contact(cell, force_sensor, measure):
    forces = np.array([force_sensor.read().wrench.force for _ in each_period(cell)])
    worst_n = float(np.linalg.norm(forces - forces.mean(axis=0), axis=1).max())
    measure({"largest_excursion_n": worst_n})
    assert worst_n < cell.settings.skill.contact_threshold / 2, (
        "look for vibration or a dragging cable, or raise skill.contact_threshold_n"
    )


def test_the_arm_stands_still(cell, arm, measure):
    positions = np.array([arm.read().flange_in_base.position for _ in each_period(cell)])
    wander_m = float(np.ptp(positions, axis=0).max())
    measure({"wander_mm": 1e3 * wander_m})
    assert wander_m < cell.settings.part.clearance / 4, "something else is moving the arm"


def test_the_image_is_neither_black_nor_burnt_out(camera, measure):
    brightness = float(camera.read().image.mean())
    measure({"brightness_of_255": brightness})
    assert 15 < brightness < 240, "uncover the lens, or change the lighting"
