"""Installs opreg as its users would, into clean environments outside the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.pages import blocks
from tests.support import ROOT

pytestmark = pytest.mark.install
# As deep as the editable build, so that ccache has every object.
BESIDE_SOURCES = "-Cbuild-dir=build/wheel"
FIRST_EXAMPLE = next(code for language, code in blocks(ROOT / "README.md") if language == "python")


def run(*command, cwd=None, **environment):
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def environment_with(folder, *requirements):
    run(sys.executable, "-m", "venv", folder / "venv")
    python = folder / "venv/bin/python"
    run(python, "-m", "pip", "install", *requirements)
    return python


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Build the sdist, and then a wheel from it."""
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT, BESIDE_SOURCES)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def from_wheel(wheel):
    return environment_with(wheel.parent, f"{wheel}[testing]", "setuptools>=70.1")


def test_the_wheel_needs_no_library_beyond_those_of_manylinux(wheel):
    report = " ".join(run(sys.executable, "-m", "auditwheel", "show", wheel).split())
    assert 'consistent with the following platform tag: "manylinux_' in report


def test_cibuildwheel_takes_its_settings():
    command = ["cibuildwheel", "--platform", "linux", "--print-build-identifiers", ROOT]
    builds = run(sys.executable, "-m", *command).split()
    assert [build.partition("-manylinux")[0] for build in builds] == ["cp311", "cp312", "cp313"]


def test_a_wheel_built_from_the_sdist_runs_the_whole_readme(from_wheel, tmp_path):
    assert int(run(from_wheel, ROOT / "tests/pages.py", ROOT / "README.md", cwd=tmp_path)) > 0


def test_an_install_from_a_git_url_runs_the_first_example(tmp_path):
    python = environment_with(tmp_path, f"git+{ROOT.as_uri()}", BESIDE_SOURCES)
    assert run(python, "-c", FIRST_EXAMPLE, cwd=tmp_path) == "[[0.2 2.8]]\nfloat16[N, 512]\n"


def test_a_copy_of_a_built_in_op_compiles_from_the_wheel(from_wheel, tmp_path):
    run(from_wheel.with_name("opreg"), "new", "total", "--like", "reduce_sum", cwd=tmp_path)
    code = "import opreg; opreg.load('total'); print(opreg.ops.total([[1, 2], [3, 4]], 1))"
    assert run(from_wheel, "-c", code, cwd=tmp_path) == "[3 7]\n"


def test_the_error_says_so_when_the_checkout_hides_the_installed_package(from_wheel):
    done = subprocess.run(
        [from_wheel, "-B", "-c", FIRST_EXAMPLE], cwd=ROOT, capture_output=True, text=True
    )
    assert "which hide any installed opreg" in done.stderr


def test_the_example_plugin_installs_and_then_needs_no_compiler(from_wheel, tmp_path):
    plugin = shutil.copytree(ROOT / "examples/plugin", tmp_path / "plugin")
    run(from_wheel, "-m", "pip", "install", "--no-build-isolation", plugin)
    shutil.rmtree(plugin)
    code = "import opreg; print(opreg.ops.softsign([1.0, -3.0]))"
    assert run(from_wheel, "-c", code, cwd=tmp_path, CC="false") == "[ 0.5  -0.75]\n"
    report = run(from_wheel.with_name("opreg"), "check", "softsign", cwd=tmp_path, CC="false")
    assert report == "1 passed, 0 failed\n"
