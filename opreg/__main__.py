"""Lets `python -m opreg` stand for the `opreg` command."""

import sys

from opreg.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
