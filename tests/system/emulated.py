"""`peg-skill emulate` in a process of its own, for system tests and benchmarks."""

import json
import subprocess
import sys
from contextlib import contextmanager

PEG_SKILL = [sys.executable, "-m", "peg_sdk.cli"]
# A shared machine pauses processes for longer than a cell's own computer may.
PATIENT = ["safety.max_reading_age_ms=120"]


class Emulated:
    """A running emulation; `cell` is the file that reaches it."""

    def __init__(self, process, cell):
        self._process, self.cell = process, cell
        self._answer()

    def tell(self, line="report"):
        self._process.stdin.write(line + "\n")
        self._process.stdin.flush()
        return self._answer()

    def _answer(self):
        line = self._process.stdout.readline()
        assert line, "peg-skill emulate has ended"
        answer = json.loads(line)
        assert "error" not in answer, answer["error"]
        return answer


@contextmanager
def emulated(folder, cell="demo", overrides=(), switches=(), seed=0):
    out = folder / "emulated.yaml"
    command = [*PEG_SKILL, "emulate", cell, "--interactive", f"--out={out}", f"--seed={seed}"]
    command += [f"--set={override}" for override in overrides]
    command += [f"--switch={switch}" for switch in switches]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    # As from another terminal: Linux then schedules it apart from the runner.
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as process:
        try:
            yield Emulated(process, out)
            process.stdin.close()
            assert process.wait(20) == 0
        finally:
            process.kill()
