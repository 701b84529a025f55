import os
import subprocess
import sys
import textwrap

import pytest
from hypothesis import HealthCheck, settings

import opreg
from opreg.testing import scratch_registry  # noqa: F401
from tests.support import USER_OP

collect_ignore = ["fuzz"]  # scripts, which `make fuzz` runs

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--formulas", type=int, default=40, help="how many random ones to try")
    parser.addoption(
        "--calls", type=int, default=16_000, help="for the test that memory stays flat"
    )


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPREG_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def _scaffolded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("user")
    subprocess.run([sys.executable, "-m", "opreg", "new", USER_OP], cwd=folder, check=True)
    return opreg.load(folder, registry=opreg.Registry())[0]


@pytest.fixture
def user_op(_scaffolded, scratch_registry):  # noqa: F811
    """Register the op that `opreg new` writes."""
    opreg.register(_scaffolded)


@pytest.fixture
def python(tmp_path):
    """Run code in a new interpreter, in the test's folder, and return its output."""

    def run(code, timeout=120, **environment):
        done = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(code)],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run
