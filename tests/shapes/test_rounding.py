"""`floor` and `ceil` in expressions, for a size that is scaled by a real."""

import math

import numpy as np
import pytest
import torch

import opreg
from opreg.errors import ShapeError
from opreg.interop.torch import op as torch_op
from opreg.testing import assert_infers

pytestmark = pytest.mark.usefixtures("scratch_registry")

KERNEL = """
static int scaled_kernel(const opreg_call *call, const scaled_args *args) {
  _Static_assert(_Generic(args->low, int64_t: 1, default: 0), "a rounded real is an integer");
  for (int64_t i = 0; i < args->low * args->high; i++) args->y.data[i] = args->low;
  return OPREG_OK;
}
"""


def scaled(**fields):
    return opreg.OpSpec(
        name="scaled",
        types={"T": "floats"},
        targs=[{"name": "scale"}],
        inputs=[{"name": "x", "type": "T", "shape": "[N]"}],
        let={"low": "floor(N * scale)", "high": "ceil(N * scale)"},
        outputs=[{"name": "y", "type": "T", "shape": "[low, high]"}],
        **{"kernel": lambda x, low, high: np.full((low, high), low, x.dtype)} | fields,
    )


@pytest.mark.parametrize("scale", [0.1, 0.3, 0.5, 1.5, 2.0])
def test_sizes_and_symbols_round_as_python_does(scale):
    opreg.register(scaled())
    (y,) = opreg.infer("scaled", ["N"], scale=scale)
    for n in (0, 1, 7, 10, 30):
        expected = math.floor(n * scale), math.ceil(n * scale)
        assert opreg.ops.scaled(np.ones(n), scale).shape == expected
        assert tuple(dim.subs("N", n) for dim in y.shape) == expected


def test_a_rounded_symbol_is_as_simple_as_one_would_write_it():
    assert str(assert_infers(scaled(), ["N"], ["2 * N, 2 * N"], scale=2)[0]) == "float32[2*N, 2*N]"
    assert_infers(scaled(), ["N"], ["N // 2, (N + 1) // 2"], scale=0.5, constraints=[])


def test_a_rounded_real_reaches_c_as_an_integer(tmp_path):
    (tmp_path / "scaled.c").write_text(KERNEL)
    opreg.register(scaled(kernel=str(tmp_path / "scaled.c")))
    np.testing.assert_array_equal(opreg.ops.scaled(np.ones(5), 1.5), np.full((7, 8), 7.0))


@pytest.mark.parametrize("size", ["3", "N"])
@pytest.mark.parametrize("scale", [math.nan, math.inf, -math.inf])
def test_what_is_not_finite_is_refused(size, scale):
    opreg.register(scaled())
    with pytest.raises(ShapeError, match="scaled: only a finite number"):
        opreg.infer("scaled", [size], scale=scale)


def test_pytorchs_sizes_stay_symbolic():
    opreg.register(scaled())
    function, graphs = torch_op("scaled"), []
    compiled = torch.compile(
        lambda x: function(x, 1.5).flatten(),
        backend=lambda graph, _: graphs.append(graph) or graph,
        dynamic=True,
        fullgraph=True,
    )
    assert [len(compiled(torch.ones(n))) for n in (5, 7)] == [7 * 8, 10 * 11]
    assert len(graphs) == 1


@pytest.mark.parametrize("size", [5, "N"])
def test_a_body_and_a_gradient_round_sizes_and_tensors_each_in_their_own_way(size):
    fields = {"inputs": [{"name": "x"}], "outputs": [{"name": "y"}]}
    body = {"y": "floor(x)[: ceil(x.size * 0.3)] + ceil(x=x)[floor(x.size * 0.7)]"}
    opreg.register(
        opreg.OpSpec(name="f", body=body, gradient={"x": "floor(x) * ceil(x)"}, **fields)
    )
    graph, array = opreg.Graph(), np.arange(5) + 0.5
    x = graph.placeholder("x", [size], "float64")
    y = graph.ops.f(x)
    found = graph.run({"x": array}, [y, graph.gradients(y, x)["x"]])
    assert [a.tolist() for a in found.values()] == [[4, 5], [0, 2, 6, 12, 20]]


def test_a_rules_file_may_have_its_own_floor(tmp_path):
    (tmp_path / "rules.py").write_text("def floor(x):\n    return 99\n")
    assert_infers(scaled(rules=tmp_path / "rules.py"), ["5"], ["99, 8"], scale=1.5)
