import numpy as np
import pytest
import torch

import opreg
from examples.train_sequences import train
from opreg import Graph
from opreg.spec.binding import name_inputs
from tests.support import OPS, assert_identical, builder_of, example_call, has_true_gradient

KNOWN = {
    "sizes": lambda shape: shape,
    "symbols": lambda shape: [None] * len(shape),
    "nothing": lambda shape: None,
}


@pytest.mark.parametrize("known", KNOWN)
def test_first_and_second_gradients_match_pytorch_over_fan_out_and_broadcasting(known):
    def loss_of(x, w, total):
        shared = x * w
        return total(shared / (1 + abs(shared)) + shared**2 * w)

    arrays = {"x": np.array([[1.0, -2.0, 3.0]]), "w": np.array([[0.5], [-1.5]])}
    tensors = [torch.tensor(array, requires_grad=True) for array in arrays.values()]
    first = torch.autograd.grad(loss_of(*tensors, torch.sum), tensors, create_graph=True)
    expected = [*first, *torch.autograd.grad(first[0].sum(), tensors)]

    graph = Graph()
    nodes = [
        graph.placeholder(name, KNOWN[known](a.shape), "float64") for name, a in arrays.items()
    ]
    wanted = list(graph.gradients(loss_of(*nodes, graph.ops.reduce_sum), nodes).values())
    if known != "nothing":
        wanted += graph.gradients(wanted[0], nodes).values()
    for _ in range(2):
        for found, tensor in zip(graph.run(arrays, wanted).values(), expected, strict=False):
            np.testing.assert_allclose(found, tensor.detach(), 1e-12, strict=True)


@pytest.mark.parametrize("known", KNOWN)
@pytest.mark.parametrize(
    "name", [name for name in OPS if has_true_gradient(opreg.default_registry[name])]
)
def test_every_ops_gradient_in_a_graph_is_the_eager_one_even_once_saved(name, known, tmp_path):
    call = example_call(name, "float64")
    rng = np.random.default_rng(0)
    seeds = [rng.normal(size=y.shape) if y.dtype.kind == "f" else None for y in call.run()]
    expected = opreg.vjp(builder_of(call).build(), *seeds)

    graph, feeds = Graph(), {f"x{i}": x for i, x in enumerate(call.inputs) if x is not None}
    nodes = [
        x if x is None else graph.placeholder(f"x{i}", KNOWN[known](x.shape), x.dtype)
        for i, x in enumerate(call.inputs)
    ]
    try:
        ys = getattr(graph.ops, name)(**name_inputs(call.spec, nodes), **call.arguments)
    except opreg.OpError as error:
        assert (name, "not yet known" in str(error)) == ("unstack", True)  # noqa: PT017
        return
    losses = []
    for at, (y, seed) in enumerate(zip(ys if type(ys) is tuple else [ys], seeds, strict=True)):
        if seed is not None:
            losses.append(y * graph.placeholder(f"seed{at}", seed.shape, seed.dtype))
    gradients = graph.gradients(losses, [key for key, x in feeds.items() if x.dtype.kind == "f"])
    feeds |= {f"seed{at}": seed for at, seed in enumerate(seeds) if seed is not None}
    graph.save(tmp_path / "graph")
    for runner in (graph, graph, Graph.load(tmp_path / "graph")):
        found = runner.run(feeds, [node.name for node in gradients.values()])
        assert_identical(found.values(), [array for array in expected if array is not None])


def test_a_users_rule_may_use_a_size_that_is_still_a_symbol(scratch_registry):
    spec = opreg.OpSpec(
        name="split_mean",
        inputs=[{"name": "x", "type": "float64", "shape": "[N]"}],
        outputs=[{"name": name, "type": "float64", "shape": "[]"} for name in ("mean", "unused")],
        gradient={"x": "broadcast_to(grad.mean / N + grad.unused, x.shape)"},
        kernel=lambda x: (x.mean(), x.sum()),
    )
    opreg.register(spec)
    graph = Graph()
    mean, unused = graph.ops.split_mean(graph.placeholder("x", ("N",), "float64"))
    gradient = graph.gradients(mean, "x")["x"]
    assert unused.name == "split_mean:1"
    for size in (2, 4):
        assert graph.run({"x": np.ones(size)}, gradient)["x-grad"].tolist() == [1 / size] * size


def test_gradients_flow_through_fed_axes_and_leave_the_default_outputs_alone():
    graph = Graph()
    w, axes = graph.variable("w", np.ones((2, 4))), graph.placeholder("axes", (None,), "int64")
    graph.variable("apart", 1.0)
    gradients = graph.gradients(graph.ops.reduce_mean(w, axes))
    assert (list(gradients), list(graph.outputs)) == (["w"], ["reduce_mean"])
    for fed, slope in (([0], 0.5), ([1], 0.25), ([], 1)):
        assert (graph.run({"axes": fed}, gradients["w"])["w-grad"] == slope).all()


def test_an_op_with_no_gradient_is_named_only_if_it_lies_on_the_way(scratch_registry):
    opreg.register(
        scratch_registry["abs"].replace(name="opaque", gradient={}, kernel=lambda x: abs(x))
    )
    graph = Graph()
    x, w = graph.placeholder("x", (None,)), graph.variable("w", np.float32(2))
    loss = graph.ops.opaque(x) * w
    before = str(graph)
    with pytest.raises(opreg.OpError, match="opaque has no gradient for its input x"):
        graph.gradients(loss, x)
    assert str(graph) == before
    assert graph.run({"x": [-3, 1]}, graph.gradients(loss)["w"]) == {"w-grad": 4}


def test_only_floats_have_gradients():
    graph = Graph()
    with pytest.raises(opreg.OpError, match="only floats"):
        graph.gradients(graph.variable("w", 1.0) > 0)


def test_the_example_learns_to_classify_sequences():
    assert train() > 0.95
