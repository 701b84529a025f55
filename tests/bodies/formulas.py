"""Seeded random formulas, which can be applied to the tensors of any library."""

from random import Random

import numpy as np

# Rows that are short, that fill a tile, that cross tiles, and that are too long to hold whole.
SHAPES = [(7,), (5, 3), (9, 33), (3, 4, 5), (700, 3), (70, 49), (6, 11, 130), (9, 1030)]
SHAPES += [(3, 2, 2500), (17, 4200), (2, 9000), (40_000,), (3, 1, 300, 5)]

# Each keeps its result of modest size, and has a gradient wherever it is likely to be taken.
UNARY = [
    lambda f, a: f.tanh(a),
    lambda f, a: f.sin(3 * a),
    lambda f, a: f.cos(a) ** 2,
    lambda f, a: f.exp(-a * a),
    lambda f, a: f.log1p(a * a),
    lambda f, a: (1 + a**2) ** -0.5,
    lambda f, a: (2 + f.sin(a)) ** 1.5 - 3,
    lambda f, a: f.arctan(a) + f.expm1(f.tanh(a)),
    lambda f, a: 0.5 - a,
    lambda f, a: f.arcsinh(a),
]
BINARY = [
    lambda f, a, b: (a + b) / 2,
    lambda f, a, b: a - 0.3 * b,
    lambda f, a, b: f.tanh(a) * b,
    lambda f, a, b: a / (1 + b * b),
    lambda f, a, b: f.maximum(a, b + 0.01),
    lambda f, a, b: f.arctan2(a, 2 + f.cos(b)),
]
# These compare inputs, which every library sees alike.
CHOICES = [
    lambda f, x, y, a, b: f.where(x > y, a, b),
    lambda f, x, y, a, b: f.where((x > 0) & ~(y >= 0.5) | (x < -1), a, 0.25),
    lambda f, x, y, a, b: (x > 0) * a,
]
ALONG_AXES = [
    lambda f, a, axes: a.mean(axes, keepdims=True),
    lambda f, a, axes: a - a.mean(axes, keepdims=True),
    lambda f, a, axes: f.tanh(a.sum(axes, keepdims=True) / 300),
    lambda f, a, axes: a / f.sqrt((a * a).mean(axes, keepdims=True) + 1),
    lambda f, a, axes: f.softmax(a, axes[-1]),
    lambda f, a, axes: f.log_softmax(a, axes[-1]) / 9,
]


class RandomFormula:
    """Its `shapes` are those of its inputs, of which the first two have every element."""

    def __init__(self, seed):
        self.seed, random = seed, Random(seed)
        shape = random.choice(SHAPES)
        smaller = (
            tuple(n if random.random() < 0.5 else 1 for n in shape)[
                random.randrange(len(shape) + 1) :
            ]
            for _ in range(random.randrange(4))
        )
        self.shapes = [shape, shape, *smaller]

    def inputs(self, dtype):
        """Return arrays that float32 holds exactly, in some layout."""
        rng, arrays = np.random.default_rng(self.seed), []
        for shape in self.shapes:
            x = np.asarray(rng.standard_normal(shape, "float32"), dtype)
            if shape and (layout := rng.integers(6)) < 2:
                x = np.asfortranarray(x) if layout else np.repeat(x[::-1], 2, -1)[::-1][..., ::2]
            arrays.append(x)
        return arrays

    def __call__(self, f, *inputs):
        random, values, shape = Random(self.seed), list(inputs), self.shapes[0]

        def pick():
            return values[-1] if random.random() < 0.5 else random.choice(values)

        for _ in range(random.choice([3, 6, 12, 30])):
            kind, a = random.random(), pick()
            if kind < 0.25:
                values.append(random.choice(UNARY)(f, a))
            elif kind < 0.6:
                values.append(random.choice(BINARY)(f, a, pick()))
            elif kind < 0.68:
                values.append(random.choice(CHOICES)(f, inputs[0], inputs[-1], a, pick()))
            elif kind < 0.72:
                # No two are equal, so the libraries agree on where the gradient goes.
                values.append(a - f.row_max(inputs[0] + 0.5 * inputs[1]))
            elif kind < 0.76 and a.ndim:
                values.append(f.tanh(a.reshape(-1)).reshape(a.shape) * a[..., :1])
            elif kind < 0.78 and a.ndim > 1:
                rows = a.reshape(a.shape[0], -1)
                values.append((rows - rows.mean(1, keepdims=True)).reshape(a.shape))
            elif kind < 0.8 and a.ndim:
                values.append(a + a.mean(-1)[..., None])
            elif a.ndim:
                count = random.randint(1, a.ndim)
                axes = (
                    range(-count, 0) if kind < 0.94 else sorted(random.sample(range(a.ndim), count))
                )
                values.append(random.choice(ALONG_AXES)(f, a, tuple(axes)))
        outputs = [values[-1] + inputs[0] * 0.5, *random.sample(values, random.randrange(3))]
        if random.random() < 0.5:
            axes = random.sample(range(len(shape)), random.randint(1, len(shape)))
            outputs.append(outputs[0].mean(tuple(axes)))
        return tuple(outputs)
