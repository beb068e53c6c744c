"""A write that fails costs nothing that was there, and leaves nothing new."""

import os
import resource
import stat
from contextlib import contextmanager

import pytest

from peg_sdk import InputError, write_whole
from peg_sdk.cli.main import main


@contextmanager
def files_limited_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("room", [0, 512])
@pytest.mark.parametrize("earlier", [{}, {"result.json": "earlier"}])
def test_a_failed_write_leaves_the_folder_as_it_was(tmp_path, room, earlier):
    for name, text in earlier.items():
        write_whole(tmp_path / name, text)
    with pytest.raises(InputError, match=r"result\.json .*too large"), files_limited_to(room):
        write_whole(tmp_path / "result.json", "x" * 600)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == earlier


@pytest.mark.parametrize("room", [0, 300])
@pytest.mark.parametrize("command", [["init"], ["new-plugin", "arm", "acme"]])
def test_a_command_that_cannot_write_leaves_nothing(tmp_path, monkeypatch, capsys, command, room):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=r"^2$"), files_limited_to(room):
        main(command)
    assert "cannot be written: File too large" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_rewritten_file_keeps_its_mode_and_its_link(tmp_path):
    file, link = tmp_path / ("n" * 255), tmp_path / "link"
    write_whole(file, b"old")
    file.chmod(0o640)
    link.symlink_to(file)
    write_whole(link, "20 µm")
    assert link.is_symlink()
    assert file.read_bytes() == b"20 \xc2\xb5m"
    assert stat.S_IMODE(file.stat().st_mode) == 0o640


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(pipe, "through")
        assert reader.read() == b"through"
    assert pipe.is_fifo()
