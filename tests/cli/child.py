"""Run `peg-skill` in a child process that also has the mock devices installed."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.cell import rig

ROOT = Path(__file__).parents[2]


def declare_plugin(folder, name, module):
    """Make `module` a plugin for any process that has `folder` on its path."""
    metadata = folder / f"{name}-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(f"[peg_sdk]\n{name} = {module}\n")


def set_up_rig(folder):
    declare_plugin(folder, "rig", "tests.cli.noisy_rig")
    (folder / "cell.yaml").write_text(rig.CELL)
    (folder / "journal.txt").touch()


@contextmanager
def started(folder, *arguments, stderr=subprocess.PIPE):
    """Start Python in `folder`, which is a site folder to it, as an install's target would be."""
    (folder / "sitecustomize.py").write_text(f"import site\nsite.addsitedir({str(folder)!r})\n")
    paths = os.pathsep.join([str(folder), str(ROOT)])
    with subprocess.Popen(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": paths, "TERM": "xterm"},
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
    ) as child:
        try:
            yield child
        finally:
            child.kill()


def python(folder, *arguments):
    with started(folder, *arguments) as child:
        out, err = child.communicate(timeout=100)
    return subprocess.CompletedProcess(arguments, child.returncode, out, err)


def peg_skill(folder, *arguments):
    return python(folder, "-m", "peg_sdk.cli", *arguments)
