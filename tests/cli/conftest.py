from subprocess import CompletedProcess

import pytest

from peg_sdk.cli.main import main


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    """Run `peg-skill` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(arguments)
        return CompletedProcess(arguments, ending.value.code, *capsys.readouterr())

    return run
