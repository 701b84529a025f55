"""A pickled op runs in a process that never loaded it."""

import pickle
import textwrap

import pytest

import opreg
from opreg.spec import Kernel
from tests.support import SCALE_KERNEL, SCALE_SPEC, write_scale

START = """
import multiprocessing, pickle, opreg
def call(name="scale", x=3.0):
    return opreg.DynamicCustomOp.builder(name).add_inputs(x).build()
def run(pool, *ops):
    return [y.item() for (y,) in pool.map_async(opreg.execute, ops).get(60)]
"""


@pytest.fixture
def program(python, tmp_path):
    write_scale(tmp_path)
    return lambda code: python(START + textwrap.dedent(code))


def pickled(name, folder):
    op = opreg.DynamicCustomOp.builder(name).add_inputs(-3.0).build()
    (folder / "op").write_bytes(pickle.dumps(op))
    return "pickle.load(open('op', 'rb'))"


@pytest.mark.parametrize("start", ["spawn", "forkserver", "fork"])
def test_a_pool_runs_a_loaded_op_and_each_later_version_of_it(program, start):
    code = f"""
        with multiprocessing.get_context({start!r}).Pool(1) as pool:
            opreg.load("scale.toml")
            print(run(pool, call(), call(x=4.0)))
            with open("scale.c", "w") as file:
                file.write({SCALE_KERNEL.replace("* args", "+ args")!r})
            opreg.load("scale.toml", replace=True)
            print(run(pool, call()))
    """
    assert program(code) == "[6.0, 8.0]\n[5.0]"


def test_a_pool_reports_an_op_that_cannot_reach_it_and_carries_on(program):
    code = """
        def in_main(x):
            return x
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            for kernel in (lambda x: x, in_main):
                spec = opreg.default_registry["abs"].replace(name="mine", aliases=(), kernel=kernel)
                opreg.register(spec, replace=True)
                try:
                    run(pool, call("mine"))
                except opreg.OpError as error:
                    print(error)
            print(run(pool, call("abs", -1)))
    """
    by_lambda, by_function, after = program(code).splitlines()
    assert "<lambda>" in by_lambda
    assert "in_main" in by_function
    assert by_lambda.endswith("register it in this process first")
    assert after == "[1]"


@pytest.mark.usefixtures("scratch_registry")
@pytest.mark.parametrize("name", ["abs", "exp"])
def test_a_users_op_is_not_taken_for_the_built_in_of_its_name(program, tmp_path, name):
    (tmp_path / "mine.py").write_text(f"def {name}(x, factor):\n    return x * factor\n")
    spec = SCALE_SPEC.replace("scale.c", "mine.py").replace("scale", name)
    opreg.load(write_scale(tmp_path, spec), replace=True)
    assert program(f"print(*opreg.execute({pickled(name, tmp_path)}))") == "-6.0"


@pytest.mark.usefixtures("scratch_registry")
def test_a_built_in_with_a_platform_kernel_arrives_as_the_built_in(program, tmp_path):
    opreg.register_kernel("abs", Kernel(python=lambda x: abs(x)))
    assert program(f"print(*opreg.execute({pickled('abs', tmp_path)}))") == "3.0"


@pytest.mark.usefixtures("scratch_registry")
@pytest.mark.parametrize("changes", [{}, {"kernel": lambda x: x}])
def test_a_receiver_runs_the_op_that_it_has_registered_itself(program, tmp_path, changes):
    (spec,) = opreg.load(write_scale(tmp_path / "sent", kernel="not C"))
    opreg.register(spec.replace(**changes), replace=True)
    code = f"opreg.load('scale.toml'); print(*opreg.execute({pickled('scale', tmp_path)}))"
    assert program(code) == "-6.0"


@pytest.mark.usefixtures("scratch_registry")
def test_ops_that_arrive_one_by_one_share_a_spec_and_register_nothing(program, tmp_path):
    opreg.load(tmp_path / "scale.toml")
    load = pickled("scale", tmp_path)
    code = f"print({load}.spec is {load}.spec, 'scale' in opreg.default_registry)"
    assert program(code) == "True False"
