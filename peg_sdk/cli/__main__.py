"""`python -m peg_sdk.cli` is `peg-skill`."""

from peg_sdk.cli.main import main

if __name__ == "__main__":
    main()
