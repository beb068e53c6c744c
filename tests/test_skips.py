"""The rule in conftest.py, tried on a small suite of its own."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SUITE = {
    "tests/test_needs.py": """
import shutil
import pytest
from tests.needs import needs_opengl, needs_realsense
def test_plain(): pass
@needs_opengl
def test_drawing(): pass
@needs_realsense
def test_camera(): pass
def test_report(): shutil.which("chromium") or pytest.skip("needs chromium")
@pytest.mark.skipif(True, reason="a new excuse")
def test_other(): pass
@pytest.mark.gpu
@pytest.mark.skipif(True, reason="there is no GPU")
def test_cuda(): pass
""",
    "tests/test_module.py": "import pytest\npytest.importorskip('no_such_module')",
    "hw_tests/test_arm.py": "import pytest\ndef test_arm(): pytest.skip('needs a cell')",
}


@pytest.mark.skipif(sys.platform != "linux", reason="hides libraries from Linux's loader")
@pytest.mark.parametrize(
    ("flags", "status", "counts"),
    [
        ([], 0, "1 passed, 7 skipped in"),
        (["--no-skips"], 1, "1 failed, 1 passed, 2 skipped, 4 errors in"),
    ],
    ids=["bare_machine", "ci"],
)
def test_what_the_machine_lacks_is_a_skip_but_in_ci_a_failure(tmp_path, flags, status, counts):
    for name, text in SUITE.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    for name in ("pyproject.toml", "tests/conftest.py", "tests/needs.py"):
        shutil.copy(ROOT / name, tmp_path / name)
    command = [ROOT / ".ci/without-libraries", sys.executable, "-m", "pytest", "-rfEs", *flags]
    command += ["--continue-on-collection-errors", "--disable-plugin-autoload", "-p", "timeout"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    for words in (counts, "needs OpenGL", "pyrealsense2", "needs chromium", "a new excuse"):
        assert words in done.stdout
