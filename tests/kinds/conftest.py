from pathlib import Path

import pytest

import opreg
from opreg.spec import Kernel


@pytest.fixture(scope="session")
def _kinds():
    in_c = opreg.load(Path(__file__).with_name("ops"), registry=opreg.Registry())
    return {"C": in_c, "Python": [s.replace(kernel=Kernel(python=s.twin)) for s in in_c]}


@pytest.fixture(params=["C", "Python"])
def kinds(request, _kinds, scratch_registry):
    """Register the ops in `ops/`, with kernels in one language and then in the other."""
    for spec in _kinds[request.param]:
        opreg.register(spec)
    return request.param
