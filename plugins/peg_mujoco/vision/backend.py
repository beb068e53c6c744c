"""Finding an OpenGL context that works, with or without a display."""

import ctypes
import importlib
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

_HEADLESS_LIBRARIES = {"egl": "libEGL.so.1", "osmesa": "libOSMesa.so.8"}
_LOCK = threading.RLock()


class Backend(NamedTuple):
    """This process's one context; making another would compile every shader again.

    Attributes:
        context: None if there is no OpenGL.
        problem: Why not.
    """

    context: Any
    problem: str = ""


def find_backend() -> Backend:
    """Use the back end that `MUJOCO_GL` names, or else the first that works."""
    with _LOCK:
        return _search()


@contextmanager
def current_context() -> Iterator[None]:
    """Lend the context to this thread."""
    with _LOCK, _search().context.as_current():
        yield


@cache
def _search() -> Backend:
    asked = os.environ.get("MUJOCO_GL", "").strip().lower()
    if asked in ("disable", "disabled", "off", "false", "0"):
        return Backend(None, f"MUJOCO_GL is {asked}")
    names = [""]  # MuJoCo's own choice, which on Linux needs a display.
    if sys.platform == "linux" and not asked:
        has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        names = [*_HEADLESS_LIBRARIES, *(["glfw"] if has_display else [])]
    problems = []
    for name in names:
        try:
            if name in _HEADLESS_LIBRARIES:
                # PyOpenGL binds to one platform for good, so see first that it is there.
                ctypes.CDLL(_HEADLESS_LIBRARIES[name])
            module = importlib.import_module(f"mujoco.{name}".rstrip("."))
            context = module.GLContext(1, 1)
            with context.as_current():
                return Backend(context)
        except Exception as error:  # Each back end fails in its own way.
            problems.append(f"{name or asked or 'default'}: {error}")
    return Backend(None, "; ".join(problems))
