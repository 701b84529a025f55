"""Fixtures for pytest. Import one into a test file or a conftest.py to use it."""

from collections.abc import Iterator

import pytest

from opreg.spec.registry import Registry, default_registry


@pytest.fixture
def scratch_registry() -> Iterator[Registry]:
    """Yield the default registry, and afterwards undo whatever the test registered in it.

    So a test's ops are found with or without `registry=`, and through `opreg.ops`.
    """
    before = default_registry.copy()
    yield default_registry
    default_registry._restore(before)
