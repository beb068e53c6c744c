"""Time the commands that must answer at once, against `python -c "import numpy"`.

Run as `python tests/benchmarks/bench_startup.py`. Bytecode is cached, as it is after an install.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 9
LIMIT = 4.0


def seconds(command: list[str], cache: str) -> float:
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=environment)
    return time.perf_counter() - began


def main() -> int:
    program = str(Path(sys.executable).with_name("peg-skill"))
    commands = {"import numpy": [sys.executable, "-c", "import numpy"]}
    for line in ("--help", "validate demo", "plugins"):
        commands[f"peg-skill {line}"] = [program, *line.split()]
    with tempfile.TemporaryDirectory() as cache:
        # In turns, so that a busy spell slows every command alike. The first fills the cache.
        _, *rounds = [
            {name: seconds(line, cache) for name, line in commands.items()}
            for _ in range(ROUNDS + 1)
        ]
    medians = {name: statistics.median(times[name] for times in rounds) for name in commands}
    for name, median in medians.items():
        print(f"{name:26}{1e3 * median:6.0f} ms{median / medians['import numpy']:6.1f} x")
    return int(max(medians.values()) > LIMIT * medians["import numpy"])


if __name__ == "__main__":
    sys.exit(main())
