"""A run that is refused loses nothing and leaves nothing behind."""

IN_THE_HOLE = "--set=world.start_tip_mm=[0, 0, -10]", "--set=world.hole_offset_mm=[0, 0, 0]"


def test_a_peg_that_is_still_in_the_hole_is_bad_input_and_leaves_no_empty_log(command, tmp_path):
    done = command("run", "blind", *IN_THE_HOLE, "--record=runs")
    assert (done.returncode, "still in the hole" in done.stderr) == (2, True)
    assert not list((tmp_path / "runs").iterdir())
    assert command("retract", "blind", *IN_THE_HOLE).returncode == 0


def test_a_film_never_replaces_a_file(command, tmp_path):
    (tmp_path / "mine.mp4").write_bytes(b"precious")
    assert command("run", "blind", "--video=mine.mp4").returncode == 2
    assert (tmp_path / "mine.mp4").read_bytes() == b"precious"
