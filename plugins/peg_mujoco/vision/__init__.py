"""What the twin looks like, and the camera that sees it."""

from peg_mujoco.vision.appearance import dress

__all__ = ["dress"]
