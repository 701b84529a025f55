import json

import pytest

from opreg.cli import bench
from opreg.cli.main import main

pytestmark = pytest.mark.usefixtures("scratch_registry")

OPS = """
import numpy as np
import opreg

@opreg.define
def both(x, *, by: float = 1):
    return x * by, x.sum()

def look_up(table, at):
    assert at.max() < len(table), "a kernel need not check this"
    return table[at]

inputs = [{"name": "table", "type": "float32"}, {"name": "at", "type": "int64"}]
output = {"name": "y", "type": "float32", "shape": "[*at.shape, *table.shape[1:]]"}
plain = opreg.OpSpec(name="look_up", inputs=inputs, outputs=[output], kernel=look_up)
opreg.register(plain)
opreg.register(plain.replace(name="ill_twin", twin=lambda table: 1 / 0))
"""


@pytest.fixture
def timed(monkeypatch):
    """Give the calls that are timed. The op takes 2 us, and the others 4 and 6."""
    runs = []

    def timeit(run, number):
        runs.extend([run] * (run not in runs))
        return number * 2e-6 * len(runs)

    monkeypatch.setattr(bench, "timeit", timeit)
    return runs


@pytest.fixture
def cli(timed, capsys, tmp_path, monkeypatch):
    (tmp_path / "ops.py").write_text(OPS)
    monkeypatch.chdir(tmp_path)

    def cli(line, status=0):
        assert main(["bench", *line.split()]) == status
        return "".join(capsys.readouterr())

    return cli


def test_the_op_its_twin_and_a_copy_of_as_many_bytes_are_timed(cli, timed):
    heading, *rows = cli("reduce_sum float64[30,4] --axes 0 --keep-dims").splitlines()
    assert heading.startswith("reduce_sum(float64[30, 4]) -> float64[1, 4]")
    assert [" ".join(row.split()) for row in rows] == [
        "op 2.0 us 1.00x",
        "twin 4.0 us 2.00x",
        "copy 6.0 us 3.00x",
    ]
    op, twin, copy = (run() for run in timed)
    assert op == pytest.approx(twin)
    assert 2 * copy.nbytes == (120 + 4) * 8


def test_a_body_with_several_outputs_and_no_twin(cli):
    found = json.loads(cli("both 2,3 --targs 2 --load ops.py --json"))
    assert found["outputs"] == ["float32[2, 3]", "float32[]"]
    assert found["seconds"] == pytest.approx({"op": 2e-6, "twin": None, "copy": 4e-6})


@pytest.mark.parametrize(("axis", "length"), [(0, 50), (1, 7)])
def test_indices_range_over_their_axis(cli, timed, axis, length):
    cli(f"gather 50,7 int32[2000] --axis {axis}")
    assert timed[0].keywords["indices"].max() == length - 1


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("divide int8[300] int8[]", "-> int8[300]"),
        ("gather 1,9 int64[9] --axis 0", "-> float32[9, 9]"),
        ("where bool[0] bfloat16[0] bfloat16[]", "-> bfloat16[0]"),
        ("look_up 5,90 int64[700] --load ops.py", "twin  not timed: the op has none"),
        ("ill_twin 5,90 int64[700] --load ops.py", "not timed: it raised ZeroDivisionError"),
    ],
)
def test_data_is_found_that_the_op_takes(cli, line, words):
    assert words in cli(line)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("abs N,3", "x is float32[N, 3], but only sizes can be timed"),
        ("add 2", "missing input 1"),
        ("add 2 3", "do not broadcast"),
        ("net.onnx 1,3", "is a model"),
    ],
)
def test_a_call_that_cannot_be_timed_is_refused(cli, line, words):
    assert words in cli(line, status=1)
