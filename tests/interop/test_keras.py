"""Frozen Keras 3 models with an unknown batch size, against Keras."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import layers

from opreg.interop.tensorflow import load
from tests.interop.test_tensorflow import freeze

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")
ACTIVATIONS = """celu elu exponential gelu glu hard_shrink hard_sigmoid hard_silu hard_tanh
leaky_relu log_sigmoid log_softmax mish relu relu6 selu sigmoid silu soft_shrink softmax softplus
softsign sparse_plus squareplus tanh tanh_shrink""".split()


def efficientnet():
    """Untrained, its features would fade to nothing, so its norms take one batch's statistics."""
    model = keras.applications.EfficientNetB0(weights=None, input_shape=(64, 64, 3), classes=10)
    for layer in model.layers:
        layer.momentum = 0
    model(np.random.default_rng(1).normal(size=(8, 64, 64, 3)), training=True)
    return model


def transformer():
    ids = keras.Input((None,), dtype="int32")
    x = layers.Embedding(20, 16, mask_zero=True)(ids)
    x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 8)(x, x, use_causal_mask=True))
    x = layers.RMSNormalization()(x + layers.GroupQueryAttention(4, 4, 2)(x, x))
    x = x + layers.Dropout(0.1)(layers.Dense(16)(layers.Dense(32, "gelu")(x)))
    return keras.Model(ids, [x, layers.GlobalAveragePooling1D()(x)])


def assortment():
    image = keras.Input((6, 8, 4))
    steps, volume = layers.Reshape((-1, 4))(image), layers.Reshape((3, 2, 8, 4))(image)
    row = layers.Dense(6)(layers.Flatten()(image))
    of_images = [
        *(
            layers.UpSampling2D((2, 4), interpolation=way)
            for way in ("nearest", "bilinear", "bicubic")
        ),
        layers.Resizing(5, 11),
        layers.Resizing(9, 5, "nearest"),
        layers.CenterCrop(4, 4),
        layers.Cropping2D(((1, 0), (2, 3))),
        layers.ZeroPadding2D(((1, 2), (0, 3))),
        layers.Permute((3, 1, 2)),
        layers.Flatten("channels_first"),
        layers.BatchNormalization(),
        layers.LayerNormalization([1, 2]),
        layers.GroupNormalization(2),
        layers.UnitNormalization(),
        layers.Normalization(mean=1, variance=4),
        layers.Rescaling(0.5, 1),
        layers.PReLU("random_normal"),
        layers.ReLU(0.5, 0.1, 0.2),
        layers.Conv2DTranspose(3, 3, 2, "same"),
        layers.SeparableConv2D(3, 2, dilation_rate=2),
        layers.Conv2D(4, 3, groups=2),
        layers.GlobalMaxPooling2D(),
        lambda x: keras.ops.argmax(x, -1),
        layers.TimeDistributed(layers.Dense(3)),
    ]
    of_steps = [
        layers.UpSampling1D(3),
        layers.Cropping1D((1, 2)),
        layers.ZeroPadding1D(2),
        layers.Conv1D(3, 3, padding="causal", dilation_rate=5),
        layers.Conv1DTranspose(2, 3, 2),
        layers.MaxPooling1D(3),
        layers.Masking(),
        layers.EinsumDense("abc,cde->abde", (None, 2, 3)),
    ]
    of_volumes = [
        layers.UpSampling3D(2),
        layers.Cropping3D(((0, 1), (1, 0), (2, 2))),
        layers.Conv3D(2, 2, padding="same"),
        layers.Conv3DTranspose(2, 2, 2),
        layers.MaxPooling3D(2, padding="same"),
        layers.AveragePooling3D(2),
    ]
    of_pairs = [
        layers.Average(),
        layers.Maximum(),
        layers.Concatenate(1),
        layers.Dot(2, True),
        layers.Attention(),
        layers.AdditiveAttention(),
    ]
    of_rows = [layers.RepeatVector(3), *map(layers.Activation, ACTIVATIONS)]
    groups = zip(
        (image, steps, volume, [steps, steps * 2 - 1], row),
        (of_images, of_steps, of_volumes, of_pairs, of_rows),
        strict=True,
    )
    return keras.Model(image, [layer(x) for x, group in groups for layer in group])


@pytest.mark.parametrize("make", [efficientnet, transformer, assortment])
def test_a_frozen_model_matches_at_two_batch_sizes(make, tmp_path):
    keras.utils.set_random_seed(0)
    model, rng = make(), np.random.default_rng(0)
    (given,) = model.inputs
    graph = load(freeze(model, tmp_path / "model.pb", tf.TensorSpec(given.shape, given.dtype)))
    for batch in (1, 3):
        shape = [batch, *(n or batch + 4 for n in given.shape[1:])]
        x = rng.integers(3, size=shape) if given.dtype == "int32" else rng.normal(size=shape)
        found = graph.run(dict.fromkeys(graph.inputs, x))
        for at, y in enumerate(tf.nest.flatten(model(x))):
            name, y = f"Identity_{at}" if at else "Identity", y.numpy()
            assert np.ptp(y) > 1e-3
            np.testing.assert_allclose(
                found[name], y, 0, 1e-4 * abs(y).max(), err_msg=name, strict=True
            )
