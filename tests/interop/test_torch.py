"""Every op, and a user's, as a PyTorch operator."""

import inspect
import pickle

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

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
    def __torch_dispatch__(self, operator, types, values=(), named=None):
        if operator.namespace == "opreg":
            self.seen = operator, values, named
        return operator(*values, **named)


@pytest.mark.parametrize("name", [*OPS, USER_OP])
def test_an_op_gives_its_values_and_passes_opcheck_and_gradcheck(name):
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


def test_the_function_has_the_ops_signature_less_out_and_its_checks():
    pool = op("global_pool")
    assert [*inspect.signature(pool).parameters, "out"] == [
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


def test_forward_mode_and_sparse_tensors_are_refused():
    x = torch.ones(2)
    for function in (op("exp"), lambda x: op("concat")([x, x], 0)):
        function(x)
        with pytest.raises(opreg.OpError, match="forward mode"):
            torch.func.jvp(function, (x,), (x,))
    with pytest.raises(opreg.OpError, match="Sparse"):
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
