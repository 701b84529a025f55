"""Every op, and a user's, as a PyTorch operator."""

import inspect
import pickle

import numpy as np
import onnxruntime
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.checkpoint import checkpoint

import opreg
from examples.train_with_torch import train
from opreg.interop.torch import op
from opreg.spec.binding import name_inputs
from tests.support import OPS, USER_OP, example_call, has_true_gradient

pytestmark = [
    pytest.mark.usefixtures("user_op"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning"),
]


def as_tensors(call):
    has_rule = [
        opreg.spec.binding.input_at(call.spec, i).name in call.spec.gradient_keys
        or call.spec.body is not None
        for i in range(len(call.inputs))
    ]
    return [
        x
        if x is None
        else torch.tensor(
            x, requires_grad=rule and has_true_gradient(call.spec) and x.dtype.kind == "f"
        )
        for x, rule in zip(call.inputs, has_rule, strict=True)
    ]


def applied(call):
    return lambda *tensors: op(call.spec.name)(**name_inputs(call.spec, tensors), **call.arguments)


class Watching(TorchDispatchMode):
    calls = 0

    def __torch_dispatch__(self, operator, types, values=(), named=None):
        if operator.namespace == "opreg":
            self.seen, self.calls = (operator, values, named), self.calls + 1
        return operator(*values, **named)


@pytest.mark.parametrize("name", [*OPS, USER_OP])
def test_an_op_gives_its_values_and_passes_opcheck_gradcheck_and_vmap(name):
    call = example_call(name, "float64")
    tensors = as_tensors(call)
    with Watching() as watching:
        results = applied(call)(*tensors)
    for found, wanted in zip(
        results if isinstance(results, tuple) else [results], call.run(), strict=True
    ):
        np.testing.assert_array_equal(found.detach().numpy(), wanted, strict=True)
    assert set(torch.library.opcheck(*watching.seen).values()) == {"SUCCESS"}
    if has_true_gradient(call.spec) and call.run()[0].dtype == "float64":
        assert torch.autograd.gradcheck(applied(call), tensors, fast_mode=True)
    if call.inputs and not call._resolved.found:
        batch = [x if x is None else torch.stack([x, x]) for x in tensors]
        mapped = torch.vmap(applied(call), tuple(x if x is None else 0 for x in batch))(*batch)
        second = tuple(y[1] for y in mapped) if isinstance(mapped, tuple) else mapped[1]
        torch.testing.assert_close(second, results, equal_nan=True)


def test_the_function_has_the_ops_signature_and_its_checks():
    pool = op("global_pool")
    assert [*inspect.signature(pool).parameters] == [
        *inspect.signature(opreg.ops.global_pool).parameters
    ]
    x = torch.ones(1, 1, 2, 2, dtype=torch.int8)
    assert op("space_to_depth")(x, 2, "NCHW").shape == (1, 4, 1, 1)
    assert op("add")(x, 3).dtype == torch.int8
    for block, words in ((True, "must be an integer"), (3, "multiple of block_size")):
        with pytest.raises(opreg.OpError, match=words):
            op("space_to_depth")(x, block, "NCHW")


def test_tensors_are_not_copied_and_a_gradient_may_have_zero_strides(scratch_registry):
    seen = []
    opreg.register_kernel("abs", lambda x: seen.append(x.ctypes.data) or abs(x))
    x = torch.tensor([-1.0, 2.0], requires_grad=True)
    op("abs")(x).mul_(1).sum().backward()
    assert (seen, x.grad.tolist()) == ([x.data_ptr()], [-1, 1])
    op(USER_OP)(x).sum().backward()
    assert x.grad.tolist() == [-3, 5]


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.w = torch.nn.Parameter(torch.randn(4, 3, 3, 3))
        self.ops = [op(name) for name in ("conv", USER_OP, "global_pool")]

    def forward(self, x):
        conv, square, pool = self.ops
        return pool(square(conv(x, self.w, stride=2, padding_mode="SAME"), 0.5), "avg")


def test_one_compilation_serves_every_size_forward_and_back():
    model = Model()
    compiled = torch.compile(model, fullgraph=True, dynamic=True, backend="aot_eager")
    with torch._dynamo.config.patch(error_on_recompile=True):
        for shape in ((2, 3, 9, 11), (5, 3, 13, 7)):
            x = torch.randn(shape, requires_grad=True)
            found, wanted = (
                (y := f(x), *torch.autograd.grad(y.sum(), (x, model.w))) for f in (compiled, model)
            )
            torch.testing.assert_close(found, wanted)


def test_the_default_compiler_and_export_take_it():
    model, x = Model(), torch.randn(2, 3, 9, 11)
    torch.testing.assert_close(torch.compile(model, fullgraph=True, dynamic=True)(x), model(x))
    free = {0: torch.export.Dim("N"), 2: torch.export.Dim.DYNAMIC}
    exported, x = torch.export.export(model, (x,), dynamic_shapes=[free]), torch.randn(7, 3, 20, 11)
    assert "opreg.conv" in str(exported.graph)
    torch.testing.assert_close(exported.module()(x), model(x))


def test_bfloat16_passes_through_and_another_device_is_refused_by_name():
    x = torch.tensor([1.5, -3.0], dtype=torch.bfloat16, requires_grad=True)
    (y := op(USER_OP)(x)).sum().backward()
    assert (y.dtype, y.tolist(), x.grad.tolist()) == (torch.bfloat16, [2.25, 9], [3, -6])
    for function in (opreg.ops.add, op("add")):
        with pytest.raises(opreg.OpError, match="device meta"):
            function(torch.ones(2), torch.ones(2, device="meta"))


def test_the_example_trains_through_a_users_op():
    first, last = train()
    assert last < first / 20


def test_a_symbolic_number_takes_its_dtype_as_a_plain_one_does_and_stays_symbolic():
    multiply = op("multiply")

    def scaled(x, factor):
        return multiply(multiply(x.shape[0] ** -0.5, multiply(x.shape[0], x)), factor)

    compiled = torch.compile(scaled, fullgraph=True, dynamic=True, backend="aot_eager")
    with torch._dynamo.config.patch(error_on_recompile=True):
        for n, factor in ((4, 0.5), (9, 1.5), (16, 2.5)):
            expected = torch.full((n,), n**0.5 * factor)
            torch.testing.assert_close(compiled(torch.ones(n), factor), expected)


def test_the_function_itself_compiles_and_pickles_and_takes_numbers_on_the_meta_device():
    tanh, x = op("tanh"), torch.tensor([0.5, -1.0])
    for function in (
        torch.compile(tanh, fullgraph=True, backend="aot_eager"),
        pickle.loads(pickle.dumps(tanh)),
    ):
        torch.testing.assert_close(function(x), x.tanh())
    assert op("multiply")(x.to("meta"), 2).is_meta


def test_sparse_tensors_are_refused():
    x = torch.ones(2)
    with pytest.raises(opreg.OpError, match="sparse"):
        op("exp")(x.to_sparse())


def test_a_gradient_uses_the_ops_of_its_own_registry():
    registry = opreg.default_registry.copy()
    opreg.register_kernel("sign", lambda x: x * 0 + 7, registry=registry)
    x = torch.tensor(-2.0, requires_grad=True)
    found = [torch.autograd.grad(op("abs", registry=r)(x), x)[0] for r in (registry, None)]
    assert found == [7, -1]


def test_plain_ops_take_a_bfloat16_tensor_as_it_is():
    found = opreg.ops.abs(torch.tensor([-1.5], dtype=torch.bfloat16))
    assert (found.dtype.name, found.tolist()) == ("bfloat16", [1.5])


def losses():
    """Return one function through our ops, and the same in PyTorch's own."""

    def loss(square, pool, softmax):
        return lambda x: pool(square(softmax(x) + x).reshape(1, 1, 4)).prod()

    pool = op("pool")
    ours = loss(op(USER_OP), lambda x: pool(x, "max", 2), op("softmax"))
    return ours, loss(
        torch.square, lambda x: x[..., :-1].maximum(x[..., 1:]), lambda x: x.softmax(0)
    )


def test_torch_func_differentiates_to_any_order_in_either_mode():
    (ours, theirs), x = losses(), torch.tensor([0.5, -1.5, 1.0, 0.25])
    forward, back = torch.func.jacfwd, torch.func.jacrev
    for first, second in ((forward, forward), (forward, back), (back, forward), (back, back)):
        torch.testing.assert_close(first(second(ours))(x), torch.func.hessian(theirs)(x))
    of_old = torch.autograd.functional.hessian(ours, x, vectorize=True)
    torch.testing.assert_close(of_old, torch.func.hessian(theirs)(x))
    batch = torch.stack([x, -x])
    each = [torch.vmap(torch.func.grad(f)) for f in (ours, theirs)]
    torch.testing.assert_close(
        torch.compile(each[0], fullgraph=True, backend="aot_eager")(batch), each[1](batch)
    )


def test_the_operator_with_the_ops_own_name_and_signature_does_the_same():
    op("softmax"), op("split")
    x, named = torch.arange(6.0).reshape(2, 3), torch.ops.opreg.softmax
    torch.testing.assert_close(
        torch.vmap(torch.func.jacrev(named))(x),
        torch.vmap(torch.func.jacrev(lambda x: x.softmax(0)))(x),
    )
    torch.testing.assert_close(torch.ops.opreg.split(x, 3, 1), [*x.split(1, 1)])
    assert set(torch.library.opcheck(named.default, (x.requires_grad_(), 0)).values()) == {
        "SUCCESS"
    }


def test_vmap_is_one_call_where_it_can_be_and_a_loop_elsewhere():
    x = torch.arange(24.0).reshape(4, 6)
    for function, theirs, calls in (
        (lambda row: op("top_k")(row, 2), lambda row: (*row.topk(2),), 1),
        (lambda row: op("concat")([row, x[0]], 0), lambda row: torch.cat([row, x[0]]), 1),
        (lambda row: op("cumsum")(row.view(2, 3)), lambda row: row.cumsum(0).view(2, 3), 4),
    ):
        with Watching() as watching:
            found = torch.vmap(function, 1)(x.T)
        torch.testing.assert_close((found, watching.calls), (torch.vmap(theirs)(x), calls))
        torch.testing.assert_close(torch.vmap(function)(x[:0]), torch.vmap(theirs)(x[:0]))


def test_the_backward_pass_keeps_only_what_a_rule_reads_and_works_under_checkpointing():
    def kept(function):
        saved = []
        with torch.autograd.graph.saved_tensors_hooks(lambda t: saved.append(t.tolist()), id):
            function()
        return saved

    x, w = torch.tensor([2.0], requires_grad=True), torch.tensor([3.0])
    assert kept(lambda: op("add")(x, w)) == kept(lambda: op("reduce_sum")(x)) == []
    assert kept(lambda: op("multiply")(x, w)) == [[3]]
    assert kept(lambda: op("exp")(x * 0)) == [[1]]
    y = checkpoint(lambda x: op(USER_OP)(op("multiply")(x, w)), x, use_reentrant=False)
    assert torch.autograd.grad(y, x)[0].tolist() == [36]


def test_autocast_runs_products_in_its_dtype_and_promotes_the_rest():
    x, w = torch.ones(2, 3, dtype=torch.bfloat16), torch.ones(3, 3, requires_grad=True)
    with torch.autocast("cpu"):
        found = (
            op("matmul")(x, w),
            op("multiply")(x, w[0]),
            op("tanh")(x),
            op("xw_plus_b")(x, w, w[0]),
        )
        wanted = x @ w, x * w[0], x.tanh()
        assert op("multiply")(x, w[0, 0]).dtype == (x * w[0, 0]).dtype
        image = op("conv2d")(x[None, None], w[:1, :1, None, None])
    torch.testing.assert_close(found[:3], wanted)
    assert (found[3].tolist(), image.dtype) == ([[4] * 3] * 2, torch.bfloat16)
    assert torch.autograd.grad(found[0].sum(), w)[0].tolist() == [[2] * 3] * 3


def test_out_is_written_and_tensors_stay_resizable():
    x, out = torch.tensor([-1.0, 2.0]), torch.empty(0)
    assert op("abs")(x, out=out) is out
    assert out.tolist() == [1, 2]
    assert [len(each.resize_(99)) for each in (op("abs")(x), x)] == [99, 99]
    for given, wrong, words in (
        (out, torch.empty(3), "shape"),
        (out, torch.empty(2).double(), "float32"),
        (out.clone().requires_grad_(), out, "no gradient"),
    ):
        with pytest.raises(opreg.OpError, match=words):
            op("abs")(given, out=wrong)


def test_an_in_place_call_makes_a_saved_tensor_stale():
    x, w = torch.tensor([-1.0, 2.0]), torch.ones(2, requires_grad=True)
    call = opreg.DynamicCustomOp.builder("abs").add_inputs(x).call_inplace().build()
    y = (x * w).sum()
    opreg.execute(call)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        y.backward()


@pytest.mark.parametrize("given", [float, torch.tensor])
def test_a_schedule_of_scalars_does_not_compile_for_each(given):
    lrelu, x = op("lrelu"), torch.tensor([-2.0, 3.0], requires_grad=True)
    torch.compiler.reset()
    step = torch.compile(
        lambda x, slope: lrelu(x, slope).sum(), fullgraph=True, backend="aot_eager"
    )
    with torch._dynamo.config.patch(recompile_limit=2):
        for slope in (n / 4 for n in range(1, 11)):
            y = step(x, given(slope))
            assert (y, torch.autograd.grad(y, x)[0].tolist()) == (3 - 2 * slope, [slope, 1])
    with pytest.raises(opreg.OpError, match="slope is an argument"):
        lrelu(x, torch.tensor(0.5, requires_grad=True)).sum().backward()


def test_a_symbolic_number_that_decides_a_shape_is_made_a_constant():
    count = op("range")
    torch.compiler.reset()
    compiled = torch.compile(
        lambda x, n: count(n) * x, fullgraph=True, dynamic=True, backend="aot_eager"
    )
    assert [compiled(torch.ones(()), n).tolist() for n in (2.0, 3.0)] == [[0, 1], [0, 1, 2]]


def test_an_export_binds_the_op_that_it_was_made_with(tmp_path, python):
    class Scaled(torch.nn.Module):
        def forward(self, x):
            return scaled(x)

    source = "scaled = lambda n: opreg.define(lambda x: x * n, name='scaled', replace=True)"
    exec(source, names := {"opreg": opreg})
    for factor in (2, 3):
        names["scaled"](factor)
        scaled = op("scaled")
    torch.export.save(torch.export.export(Scaled(), (torch.ones(1),)), tmp_path / "model.pt2")
    code = f"""
        {source}
        import opreg, torch
        for factor in (3, 2):
            scaled(factor), opreg.interop.torch.op("scaled")
        print(torch.export.load("model.pt2").module()(torch.ones(1)).item())
    """
    assert python(code).strip() == "3.0"


def test_torch_onnx_export_writes_standard_ops():
    class Layers(torch.nn.Module):
        def forward(self, x):
            blocks = depth(x, 2, "NCHW")
            rows = reshape(blocks, [x.shape[0], 8, -1])
            return pool(blocks, "pnorm"), *top(product(rows, axis=2), 2)

    depth, reshape, pool, top, product = map(
        op, ("space_to_depth", "reshape", "global_pool", "top_k", "cumprod")
    )
    model, free = Layers().eval(), {0: torch.export.Dim("N")}
    program = torch.onnx.export(
        model, (torch.rand(2, 2, 4, 4),), dynamic_shapes=[free], verbose=False
    )
    assert {node.domain for node in program.model_proto.graph.node} == {""}
    x = torch.rand(5, 2, 4, 4)
    torch.testing.assert_close(program(x), model(x))


def test_so_does_the_tracing_exporter(tmp_path):
    class Layers(torch.nn.Module):
        def forward(self, x):
            blocks = depth(x.tanh(), 2, "NCHW")
            return pool(pad(blocks, 1, mode="edge"), "avg") + 1, *top(blocks, 2)

    depth, pool, top, pad = map(op, ("space_to_depth", "global_pool", "top_k", "pad"))
    free = {"input_names": ["x"], "dynamic_axes": {"x": {0: "N"}}}
    path, x = str(tmp_path / "model.onnx"), torch.rand(5, 2, 4, 4)
    torch.onnx.export(Layers(), (x[:2],), path, dynamo=False, **free)
    found = onnxruntime.InferenceSession(path).run(None, {"x": x.numpy()})
    torch.testing.assert_close((*map(torch.tensor, found),), Layers()(x))
