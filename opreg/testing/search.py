"""Looks through what a Hypothesis strategy draws."""

from collections.abc import Callable
from typing import Any

import hypothesis
from hypothesis.errors import Flaky, Unsatisfiable


class _FoundError(Exception):
    pass


def search(
    strategy: Any, is_found: Callable[[Any], bool], count: int, seed: int, shrink: bool = True
) -> None:
    """Draw until something is found. With `shrink`, the last to be found is the smallest."""
    phases = [hypothesis.Phase.generate, *[hypothesis.Phase.shrink] * shrink]
    found = False

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=max(count, 3),
        database=None,
        deadline=None,
        phases=phases,
        suppress_health_check=list(hypothesis.HealthCheck),
        report_multiple_bugs=False,
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(strategy)
    def run(value: Any) -> None:
        nonlocal found
        if is_found(value):
            found = True
            raise _FoundError

    try:
        run()
    except (_FoundError, Unsatisfiable):
        pass
    except Flaky:
        # A race between threads may not repeat, but it was found all the same.
        if not found:
            raise
