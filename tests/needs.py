"""Marks that skip a test for what pip cannot install. CI's `--no-skips` makes that a failure."""

import importlib

import pytest

from peg_mujoco.vision.backend import find_backend


def import_problem(module):
    try:
        importlib.import_module(module)
    except ImportError as error:
        return str(error)
    return ""


def skip_for(what, problem):
    return pytest.mark.skipif(bool(problem), reason=f"needs {what} ({problem})")


needs_opengl = skip_for("OpenGL", find_backend().problem)
needs_realsense = skip_for("pyrealsense2", import_problem("pyrealsense2"))
