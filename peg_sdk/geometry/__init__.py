"""Poses, wrenches, part outlines and arm kinematics, all in SI units."""
