import itertools

import numpy as np
import pytest
import torch

import opreg
from opreg import TensorType
from opreg.layers import GlobalPooling, SpaceToDepth
from opreg.testing.layouts import LAYOUTS

rng = np.random.default_rng(0)


def pooling_cases():
    for rank, layout in itertools.product((3, 4, 5), ("NCHW", "NHWC")):
        shape = (2, 3, 4, 5, 6)[:rank]
        channel = 1 if layout == "NCHW" else rank - 1
        spatial = tuple(axis for axis in range(1, rank) if axis != channel)
        varying = [(0, *spatial), *((0, axis) for axis in spatial), range(rank)][
            : 1 if rank == 3 else None
        ]
        masks = [
            tuple(n if axis in axes else 1 for axis, n in enumerate(shape)) for axes in varying
        ]
        for mask, chosen in itertools.product([None, *masks], [None, (-1,), (0, 1)]):
            yield shape, layout, mask, chosen, chosen or spatial


def pool_in_torch(x, kept, kind, p, axes, keep):
    any_kept = kept.sum(axes, keepdim=keep) > 0
    zeroed = torch.where(kept, x, 0)
    pooled = {
        "max": lambda: torch.where(kept, x, -torch.inf).amax(axes, keep),
        "avg": lambda: zeroed.sum(axes, keep) / kept.sum(axes, keep).clamp(min=1),
        "sum": lambda: zeroed.sum(axes, keep),
        "pnorm": lambda: torch.linalg.vector_norm(zeroed, p, axes, keep),
    }[kind]()
    return torch.where(any_kept, pooled, 0)


@pytest.mark.parametrize(
    ("shape", "layout", "mask_shape", "chosen", "axes"), list(pooling_cases()), ids=str
)
def test_global_pooling_matches_pytorch_autograd(shape, layout, mask_shape, chosen, axes):
    kinds = [("max", 2), ("avg", 2), ("sum", 2), ("pnorm", 1), ("pnorm", 2), ("pnorm", 3)]
    for (kind, p), collapse in itertools.product(kinds, (True, False)):
        kept = np.broadcast_to(True, shape) if mask_shape is None else rng.random(mask_shape) < 0.6
        mask = mask_shape and kept.astype("float32").reshape(
            (2, -1) if len(shape) == 3 else mask_shape
        )
        x = torch.tensor(np.where(kept, rng.normal(size=shape), np.nan), requires_grad=True)
        expected = pool_in_torch(x, torch.tensor(kept).expand(shape), kind, p, axes, not collapse)
        epsilon = rng.normal(size=expected.shape)
        expected.backward(torch.tensor(epsilon))

        settings = {
            "pooling_dimensions": chosen,
            "collapse_dimensions": collapse,
            "data_format": layout,
        }
        layer = GlobalPooling(kind, pnorm=p, **settings)
        y = layer.activate(x.detach(), mask)
        np.testing.assert_allclose(y, expected.detach(), 1e-12, 1e-14, strict=True)
        np.testing.assert_allclose(
            layer.backprop_gradient(epsilon), x.grad, 1e-12, 1e-14, strict=True
        )
        assert layer.output_type(TensorType(shape, "float64")) == TensorType(y.shape, y.dtype)


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
@pytest.mark.parametrize("strides", LAYOUTS)
@pytest.mark.parametrize("b", [1, 2, 3])
def test_space_to_depth_matches_pytorch_autograd(layout, strides, b):
    x = torch.tensor(rng.normal(size=(2, 5, 6, 12)), requires_grad=True)
    # pixel_unshuffle puts the channel before the offset; ND4J puts it after.
    y = (
        torch.nn.functional.pixel_unshuffle(x, b)
        .unflatten(1, (5, -1))
        .transpose(1, 2)
        .flatten(1, 2)
    )
    epsilon = torch.tensor(rng.normal(size=y.shape))
    y.backward(epsilon)

    def ours(tensor):
        array = tensor.detach().numpy()
        return LAYOUTS[strides](array if layout == "NCHW" else array.transpose(0, 2, 3, 1))

    layer = SpaceToDepth(block_size=b, data_format=layout)
    np.testing.assert_array_equal(layer.activate(ours(x)), ours(y))
    np.testing.assert_array_equal(layer.backprop_gradient(ours(epsilon)), ours(x.grad))


def test_dropout_is_seeded_is_for_training_only_and_reaches_the_gradient():
    x = np.ones((4, 4, 20, 20))
    layer, twin = (SpaceToDepth(2, keep_probability=0.8, seed=1) for _ in range(2))
    y = layer.activate(x, training=True)
    assert set(y.flat) == {0, 1.25}
    assert np.mean(y != 0) == pytest.approx(0.8, abs=0.02)
    np.testing.assert_array_equal(
        layer.backprop_gradient(np.ones_like(y)), opreg.ops.depth_to_space(y, 2, "NCHW")
    )
    np.testing.assert_array_equal(twin.activate(x, training=True), y)
    assert (twin.activate(x, training=True) != y).any()
    assert (layer.activate(x) == 1).all()
    assert (layer.backprop_gradient(np.ones_like(y)) == 1).all()
    assert (x == 1).all()


def test_edge_cases_hold_through_the_layers():
    for kind in ("max", "avg", "sum", "pnorm"):
        layer = GlobalPooling(kind)
        assert layer.activate(np.ones((2, 3, 0))).tolist() == [[0] * 3] * 2
        assert layer.backprop_gradient(np.ones((2, 3, 1))).shape == (2, 3, 0)
    norm = GlobalPooling("PNORM", pnorm=3)
    assert norm.activate(np.float32([[[-3e30, 4e30, 5e30], [0, 0, 0]]])).tolist() == [
        [pytest.approx(6e30), 0]
    ]
    assert norm.backprop_gradient([[1, 1]])[0, 1].tolist() == [0, 0, 0]
    assert np.isnan(GlobalPooling().activate([[[1.0, np.nan, 2.0]]]))
    assert SpaceToDepth(2).activate(np.ones((0, 1, 2, 0))).shape == (0, 4, 1, 0)


def test_types_and_masks_are_passed_on():
    image, mask = TensorType(("N", 8, 4, 3), "uint8"), np.ones((2, 4))
    assert str(SpaceToDepth(2, "NHWC").output_type(image)) == "uint8[N, 4, 2, 12]"
    assert SpaceToDepth(2).output_mask(mask) is mask
    assert GlobalPooling().output_mask(mask) is None


def activated(layer, *shape):
    layer.activate(np.ones(shape))
    return layer


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (
            lambda: GlobalPooling("mean"),
            "pooling_type: it should be 'max', 'avg', 'sum' or 'pnorm'",
        ),
        (lambda: GlobalPooling("pnorm", pnorm=0), "pnorm"),
        (lambda: SpaceToDepth(0), "block_size"),
        (lambda: SpaceToDepth(2, "CHWN"), "data_format"),
        (lambda: SpaceToDepth(2, keep_probability=0), "keep_probability"),
        (
            lambda: activated(GlobalPooling(), 2, 3),
            "[N, C, T] or [N, C, H, W] or [N, C, D, H, W], but it has rank 2",
        ),
        (
            lambda: activated(SpaceToDepth(2, "NHWC"), 2, 3),
            "must have shape [N, H, W, C], but it has rank 2",
        ),
        (
            lambda: SpaceToDepth(2).output_type(TensorType((1, 1, 3, 2), "int8")),
            "multiple of block_size",
        ),
        (
            lambda: GlobalPooling().activate(np.ones((2, 3, 4)), np.ones((2, 1, 4))),
            "[N, T] = [2, 4], but it has [2, 1, 4]",
        ),
        (
            lambda: GlobalPooling().activate(np.ones((2, 3, 4, 5)), np.ones((2, 1, 5, 1))),
            "[2, 1, 4, 5], [2, 1, 4, 1], [2, 1, 1, 5]",
        ),
        (lambda: GlobalPooling().backprop_gradient([[1.0]]), "call activate first"),
        (
            lambda: activated(GlobalPooling(), 2, 3, 4).backprop_gradient(np.ones((3, 2))),
            "[2, 3] or [2, 3, 1]",
        ),
        (
            lambda: activated(SpaceToDepth(2), 1, 1, 2, 2).backprop_gradient(np.ones((1, 8, 1, 1))),
            "[1, 4, 1, 1]",
        ),
    ],
)
def test_a_mistake_is_refused_with_what_would_work(attempt, words):
    with pytest.raises(opreg.OpError, match=r"^(GlobalPooling|SpaceToDepth): ") as raised:
        attempt()
    assert words in str(raised.value)
