"""Time the commands that must answer at once, against `python -c "import numpy"`.

python tests/benchmarks/bench_startup.py
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 9
LIMIT = 4.0


def seconds(command: list[str]) -> float:
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began


def main() -> int:
    program = str(Path(sys.executable).with_name("peg-skill"))
    commands = {"import numpy": [sys.executable, "-c", "import numpy"]}
    for line in ("--help", "validate demo", "plugins"):
        commands[f"peg-skill {line}"] = [program, *line.split()]
    # In turns, so that a busy spell slows every command alike.
    rounds = [{name: seconds(line) for name, line in commands.items()} for _ in range(ROUNDS)]
    medians = {name: statistics.median(times[name] for times in rounds) for name in commands}
    for name, median in medians.items():
        print(f"{name:26}{1e3 * median:6.0f} ms{median / medians['import numpy']:6.1f} x")
    return int(max(medians.values()) > LIMIT * medians["import numpy"])


if __name__ == "__main__":
    sys.exit(main())
