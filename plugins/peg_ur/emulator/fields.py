"""The RTDE type of each field that clients ask for."""

import re

_PATTERNS = {
    "VECTOR6D": r"(target|actual)_(q|qd|qdd|current|moment|TCP_\w+|joint_voltage|current_as_torque)"
    r"|joint_(control_output|temperatures)|tcp_offset|ft_raw_wrench|payload_inertia|external_\w+",
    "VECTOR3D": r"actual_tool_accelerometer|payload_cog",
    "VECTOR6INT32": r"joint_mode",
    "INT32": r"robot_mode|safety_(mode|status)|(in|out)put_int_register_\d+",
    "UINT32": r"runtime_state|\w+_status_bits|\w+put_bit_registers\w+|speed_slider_mask",
    "UINT64": r"actual_digital_\w+_bits",
    "UINT8": r"\w+_digital_output(_mask)?|standard_analog_output_(mask|type)",
    "BOOL": r"(in|out)put_bit_register_\d+",
    "DOUBLE": r"timestamp|speed_(scaling|slider_fraction)|target_speed_fraction|payload"
    r"|actual_(execution_time|momentum|\w+_voltage|robot_current)|standard_analog_\w+"
    r"|(in|out)put_double_register_\d+",
}


def type_of(name: str) -> str:
    """Return the type's name, as the controller gives it."""
    return next(
        (it for it, pattern in _PATTERNS.items() if re.fullmatch(pattern, name)), "NOT_FOUND"
    )
