"""The program that runs on the controller. It has never met a real one, nor URSim.

RTDE's registers hold only the newest value, and a host's timing jitters. So they are used as a ring
of four set-points, of which the program takes one in each period. It ends when its key is taken
out of the key register, and the watchdog ends it when the host falls silent.
"""

from peg_ur.options import PERIOD_S, SLOTS

FIRST = 24
"""The lower registers are left to fieldbuses."""

KEY, NEWEST = f"input_int_register_{FIRST}", f"input_int_register_{FIRST + 1}"
RING = [f"input_double_register_{FIRST + index}" for index in range(6 * SLOTS)]
ECHO = f"output_int_register_{FIRST}"

WATCHDOG_HZ = 10


def script_for(key: int) -> str:
    """Return the program that follows set-points while the key register holds this key."""
    joints = ", ".join(f"read_input_float_register(r + {joint})" for joint in range(6))
    return f"""def peg_sdk():
  rtde_set_watchdog("{KEY}", {WATCHDOG_HZ}, "stop")
  write_output_integer_register({FIRST}, {key})
  n = 0
  while read_input_integer_register({FIRST}) == {key}:
    newest = read_input_integer_register({FIRST + 1})
    if n < newest - {SLOTS}:
      n = newest - {SLOTS}
    end
    if n < newest:
      n = n + 1
    end
    r = {FIRST} + 6 * (n % {SLOTS})
    servoj([{joints}], t={PERIOD_S}, lookahead_time=0.03, gain=2000)
  end
  stopj(4)
end
"""
