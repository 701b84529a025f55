"""A number of outputs that an argument sets, and no inputs at all."""

import numpy as np
import pytest

import opreg
from opreg import ops
from opreg.errors import ArgumentTypeError, KernelError, ShapeError, SpecError
from opreg.testing import assert_infers
from tests.support import assert_identical

X = np.arange(14, dtype="float32").reshape(7, 2)
builder = opreg.DynamicCustomOp.builder


def test_an_argument_sets_the_number_of_outputs(kinds):
    assert_identical(ops.pieces(X, 1), [X, np.array(7)])
    assert_identical(ops.pieces(X, 3), [X[:2], X[2:4], X[4:], np.array(7)])
    assert_identical(ops.pieces(X.T, 4), [X.T[:0], X.T[:1], X.T[:0], X.T[1:], np.array(2)])
    assert len(ops.pieces(X, 4096)) == 4097
    for count in (4097, 2**62):
        with pytest.raises(ShapeError, match="1 to 4096 arrays"):
            ops.pieces(X, count)


def test_each_of_them_has_its_own_shape(kinds):
    assert_infers("pieces", ["int8[2 * H + 1]"], ["int8[H]", "int8[H + 1]", "int64[]"], n=2)
    with pytest.raises(ShapeError, match="not yet known"):
        opreg.infer("pieces", ["int8[4]"], n="B")


def test_the_builder_takes_all_of_them(kinds):
    outputs = np.zeros((3, 2), "float32"), np.zeros((2, 4), "float32").T, np.array(0)
    op = builder("pieces").add_inputs(X).add_integer_arguments(2).add_outputs(*outputs).build()
    assert op.calculate_output_data_types() == ("float32", "float32", "int64")
    opreg.execute(op)
    assert_identical(outputs, [X[:3], X[3:], np.array(7)])
    with pytest.raises(ArgumentTypeError, match=r"ys\[0\], ys\[1\], ys\[2\], rows"):
        opreg.execute(op.with_properties({"n": 3}))


def test_a_rule_may_list_the_shapes_and_a_body_return_a_list(scratch_registry):
    def cut(x, sizes):
        return [x[sum(sizes[:i]) :][:n] for i, n in enumerate(sizes)]

    output = {"name": "ys", "count": "len(sizes)"}
    typed = output | {"type": "float32", "shape": lambda sizes: [[n, 2] for n in sizes]}
    fields = {
        "iargs": [{"name": "sizes", "kind": "ints"}],
        "inputs": [{"name": "x", "type": "any"}],
    }
    opreg.register(opreg.OpSpec(name="by_kernel", outputs=[typed], kernel=cut, **fields))
    opreg.register(opreg.OpSpec(name="by_body", outputs=[output], body=cut, **fields))
    for function in (ops.by_kernel, ops.by_body):
        assert_identical(function(X, [1, 6]), [X[:1], X[1:]])
        assert_identical(function(X, [7]), [X])
    opreg.register(opreg.OpSpec(name="short", outputs=[typed], kernel=lambda x: [x[:1]], **fields))
    with pytest.raises(KernelError, match=r"returned float32\[1, 2\], but the spec infers"):
        ops.short(X, [1, 6])


def test_an_output_with_no_gradient_counts_as_zeros(kinds):
    op = builder("pieces").add_inputs(X).add_integer_arguments(2).build()
    (dx,) = opreg.vjp(op, None, X[3:], None)
    assert_identical([dx], [X * (np.arange(7)[:, None] >= 3)])
    assert_identical(opreg.vjp(op, None, None, None), [0 * X])


@pytest.mark.parametrize("shape", [(7, 2), ("N", 2), None])
def test_a_graph_has_a_node_for_each(kinds, tmp_path, shape):
    graph = opreg.Graph()
    x = graph.placeholder("x", shape)
    first, _, last, _ = ops.pieces(x, 3)
    loss = graph.output("loss", first.sum() + (last * last).sum())
    graph.output("dx", graph.gradients(loss, [x])["x"])
    graph.save(tmp_path / "g.opreg")
    results = opreg.Graph.load(tmp_path / "g.opreg").run({"x": X})
    assert results["loss"] == X[:2].sum() + (X[4:] ** 2).sum()
    assert results["dx"].tolist() == [[1, 1]] * 2 + [[0, 0]] * 2 + (2 * X[4:]).tolist()


def test_an_op_may_have_no_inputs(kinds):
    assert ops.ramp(3, -1).tolist() == [-1, 0, 1]
    assert ops.ramp(2, out=np.ones(2, int)).tolist() == [0, 1]
    assert opreg.execute(builder("ramp").add_integer_arguments(2, 5).build())[0].tolist() == [5, 6]
    assert_infers("ramp", [], ["int64[2 * N]"], n="2 * N")
    assert opreg.vjp(builder("ramp").add_integer_arguments(1).build(), [1]) == ()
    with pytest.raises(ArgumentTypeError, match="too many inputs: it takes none"):
        builder("ramp").add_inputs(X).add_integer_arguments(1).build()


def test_it_works_in_a_body_and_in_a_graph(kinds):
    @opreg.define
    def weighted(x):
        return x * ops.ramp(x.shape[-1], 1)

    @opreg.define
    def odd(*, n: int):
        return ops.ramp(n) * 2 + 1

    assert_identical([weighted(X), odd(3)], [X * np.float32([1, 2]), np.array([1, 3, 5])])
    assert_infers("weighted", ["float32[N, C]"], ["float32[N, C]"])
    graph = opreg.Graph()
    x, n = graph.placeholder("x", ("N", "C")), graph.placeholder("n", (), "int64")
    graph.output("y", weighted(x) + graph.ops.ramp(2))
    graph.output("z", ops.ramp(n))
    for count in range(6):
        results = graph.run({"x": X, "n": count})
        assert results["y"].tolist() == (X * [1, 2] + [0, 1]).tolist()
        assert results["z"].tolist() == [*range(count)]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"kernel": {"element_code": "."}}, "an element has one output of a known size, and an"),
        ({"iargs": [{"name": "axis", "kind": "axis"}]}, "this op has no inputs"),
        ({"in_place": True}, "it needs inputs"),
    ],
)
def test_what_needs_an_input_is_refused_without_one(fields, words):
    with pytest.raises(SpecError, match=words):
        opreg.OpSpec(
            name="none", inputs=[], outputs=[{"name": "y", "type": "int8", "shape": "[]"}], **fields
        )
