"""PyTorch tensors whose memory, which is all that DLPack hands over, is not their value."""

import numpy as np
import pytest
import torch
from torch._subclasses import FakeTensorMode

import opreg
from opreg import ops

X = torch.tensor([-1.0, 2.0])


class Wrapper(torch.Tensor):
    @staticmethod
    def __new__(cls):
        return torch.Tensor._make_wrapper_subclass(cls, (2,))

    @classmethod
    def __torch_dispatch__(cls, function, types, args=(), kwargs=None):
        raise NotImplementedError


def with_storage_of(size):
    x = torch.ones(4)[2:]
    x.untyped_storage().resize_(size)
    return x


def as_feed(x):
    graph = opreg.Graph()
    graph.output("y", graph.placeholder("x", (2,)))
    return graph.run({"x": x})["y"]


def as_gradient(x):
    op = opreg.DynamicCustomOp.builder("multiply").add_inputs([3.0, 3.0], 1.0).build()
    return opreg.vjp(op, x)[0]


every_way_in = pytest.mark.parametrize(
    "read",
    [
        lambda x: ops.add(x, 0),
        lambda x: ops.concat([x], 0),
        lambda x: opreg.execute(opreg.DynamicCustomOp.builder("add").add_inputs(x, 0).build())[0],
        lambda x: opreg.Graph().variable("w", x).value,
        as_feed,
        as_gradient,
    ],
    ids=["function", "variadic", "builder", "variable", "feed", "gradient"],
)
flagged = pytest.mark.parametrize(
    ("x", "value"),
    [
        (torch.complex(X, X).conj().imag, [1, -2]),
        (X.bfloat16()._neg_view(), [1, -2]),
        (torch._efficientzerotensor(2), [0, 0]),
    ],
    ids=["negative", "negative bfloat16", "zero"],
)


@every_way_in
@flagged
def test_a_lazily_negated_or_zero_tensor_gives_its_value(read, x, value):
    assert read(x).tolist() == value


@flagged
def test_such_a_tensor_is_never_written_to(x, value):
    with pytest.raises(opreg.OpError, match="cannot overwrite a Tensor"):
        opreg.DynamicCustomOp.builder("abs").add_inputs(x).call_inplace().build()
    with pytest.raises(opreg.OpError, match="must be a NumPy array"):
        ops.abs(x, out=x)
    assert x.clone().tolist() == value


@every_way_in
@pytest.mark.parametrize(
    "make",
    [
        Wrapper,
        lambda: FakeTensorMode().from_tensor(X),
        lambda: torch._to_functional_tensor(X),
        lambda: X.to_sparse(),
        lambda: with_storage_of(0),
        lambda: with_storage_of(12),
        lambda: [with_storage_of(0)],
    ],
    ids=["wrapper", "fake", "functional", "sparse", "freed", "cut short", "in a list"],
)
def test_a_tensor_without_its_elements_is_refused(read, make):
    with pytest.raises(opreg.OpError, match="no memory that holds its elements"):
        read(make())


def test_a_distributed_tensor_is_refused(python):
    code = """
        import opreg, torch, torch.distributed as distributed
        from torch.distributed.tensor import DTensor, init_device_mesh
        from torch.testing._internal.distributed.fake_pg import FakeStore
        distributed.init_process_group("fake", store=FakeStore(), rank=0, world_size=1)
        try:
            opreg.ops.relu(DTensor.from_local(torch.ones(2), init_device_mesh("cpu", (1,))))
        except opreg.OpError as error:
            print(error)
    """
    assert python(code).startswith("relu: x: this DTensor has no memory")


def test_a_lazy_conjugate_is_refused():
    with pytest.raises(opreg.OpError, match="conjugate"):
        ops.abs(torch.complex(X, X).conj())


def test_ordinary_subclasses_and_views_are_still_read_where_they_lie():
    class Labelled(torch.Tensor):
        pass

    grid = torch.arange(12.0).reshape(3, 4)
    views = [grid.T[1:, ::2], grid[2, 3], grid[1].expand(5, 4), grid.as_subclass(Labelled)]
    for x in (*views, torch.nn.Parameter(grid, requires_grad=False)):
        (array,) = opreg.DynamicCustomOp.builder("abs").add_inputs(x).build().inputs
        assert array.tolist() == x.tolist()
        assert np.shares_memory(array, grid.numpy())
    assert ops.abs(torch.ones(0, 3)).shape == (0, 3)
