"""What several test files build their cases from."""

from pathlib import Path

import numpy as np

import opreg
from opreg.dtypes import is_among
from opreg.shapes.tensor_type import parse_tensor_type
from opreg.spec.binding import bind, input_at
from opreg.spec.dtype_rules import input_dtypes
from opreg.testing import Call
from opreg.testing.strategies import main_input


def takes(spec, dtype):
    return is_among(np.dtype(dtype), input_dtypes(spec, main_input(spec)))


ROOT = Path(__file__).parents[1]
OPS = list(opreg.default_registry)
FLOAT_OPS = [name for name in OPS if takes(opreg.default_registry[name], "float64")]
# What the `user_op` fixture registers.
USER_OP = "scaled_square"


def example_inputs(spec, example, dtype=None):
    """Return arrays of positive numbers for an example's inputs, with 2 for each symbol."""
    rng = np.random.default_rng(0)
    arrays = []
    for index, given in enumerate(map(parse_tensor_type, example.inputs)):
        shape = [dim if isinstance(dim, int) else 2 for dim in given.shape]
        is_index = input_at(spec, index).name == "indices"
        arrays.append(
            np.asarray(rng.uniform(1, 4, shape)).astype(
                given.dtype if is_index else dtype or given.dtype
            )
        )
    # These are defined only from -1 to 1.
    return tuple(
        (x / 5).astype(x.dtype) if spec.name in ("arccos", "arcsin", "arctanh") else x
        for x in arrays
    )


def example_call(name, dtype=None):
    """Return the op's first example as a call, in this dtype if it takes that."""
    spec = opreg.default_registry[name]
    dtype = dtype if dtype and takes(spec, dtype) else None
    example = next(example for example in spec.examples if example.outputs)
    return Call(spec, *bind(spec, example_inputs(spec, example, dtype), example.arguments))


def has_true_gradient(spec):
    """Return whether finite differences should find what the op gives for a gradient."""
    derived = spec.body and not spec.name.endswith("_bp")
    return bool(spec.gradient or derived) and not spec.tolerance.surrogate_gradient


def builder_of(call):
    builder = opreg.DynamicCustomOp.builder(call.spec.name)
    return builder.add_inputs(*call.inputs).set_arguments(call.arguments)


def assert_identical(found, expected):
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_array_equal(one, other, strict=True)


SCALE_SPEC = """\
format = 1
name = "scale"
types.T = ["float32", "float64"]
targs = [{ name = "factor", default = 2 }]
inputs = [{ name = "x", type = "T" }]
outputs = [{ name = "y", type = "T", shape = "x.shape" }]
kernel = "scale.c"
"""
SCALE_KERNEL = """\
static int scale_kernel(const opreg_call *call, const scale_args *args) {
    for (int64_t i = 0; i < args->y.size; i++)
        args->y.data[i] = args->x.data[i] * args->factor;
    return OPREG_OK;
}
"""


def write_scale(folder, spec=SCALE_SPEC, kernel=SCALE_KERNEL):
    """Write a small op, and return its spec's path."""
    folder.mkdir(exist_ok=True)
    (folder / "scale.toml").write_text(spec)
    (folder / "scale.c").write_text(kernel)
    return folder / "scale.toml"
