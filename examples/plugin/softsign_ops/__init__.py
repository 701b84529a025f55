"""Adds the op softsign to opreg."""

from pathlib import Path

import opreg


def register() -> None:
    """Load the ops. opreg calls this, through the entry point, when its registry is first used."""
    package = Path(__file__).parent
    opreg.load(package / "specs", library=package / "kernels.so")
