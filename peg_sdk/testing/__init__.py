"""Conformance checks: one call that tells whether a plugin keeps its interface's promises.

Each takes the unopened object, raises `ConformanceError` at the first promise broken, and returns
what it measured. None of them needs pytest.
"""

from peg_sdk.testing.arm import check_arm
from peg_sdk.testing.augmentation import check_augmentation
from peg_sdk.testing.camera import check_camera
from peg_sdk.testing.compliance import check_compliance
from peg_sdk.testing.force_sensor import check_force_sensor
from peg_sdk.testing.gripper import check_gripper
from peg_sdk.testing.locator import check_locator
from peg_sdk.testing.policy import check_policy
from peg_sdk.testing.requirements import ConformanceError, Measurements
from peg_sdk.testing.search import check_search
from peg_sdk.testing.world import check_world

__all__ = [
    "ConformanceError",
    "Measurements",
    "check_arm",
    "check_augmentation",
    "check_camera",
    "check_compliance",
    "check_force_sensor",
    "check_gripper",
    "check_locator",
    "check_policy",
    "check_search",
    "check_world",
]
