"""What several test files build their cases from."""

from pathlib import Path

import numpy as np

import opreg
from opreg.dtypes import is_among, is_float
from opreg.shapes.tensor_type import parse_tensor_type
from opreg.spec.binding import bind, input_at
from opreg.spec.dtype_rules import input_dtypes
from opreg.spec.inference import resolve_call
from opreg.testing import Call
from opreg.testing.domains import as_meant
from opreg.testing.strategies import main_input


def takes(spec, dtype):
    return is_among(np.dtype(dtype), input_dtypes(spec, main_input(spec)))


ROOT = Path(__file__).parents[1]
ALL_OPS = list(opreg.default_registry)
# Most tests compare one run with another.
OPS = [name for name in ALL_OPS if opreg.default_registry[name].pure]
OPS_WITH_INPUTS = [name for name in OPS if opreg.default_registry[name].inputs]
FLOAT_OPS = [name for name in OPS_WITH_INPUTS if takes(opreg.default_registry[name], "float64")]
# What the `user_op` fixture registers.
USER_OP = "scaled_square"


def example_inputs(spec, example, dtype=None):
    """Return arrays for an example's inputs, with 2 for each symbol, and floats in this dtype.

    They hold positive numbers, in any range that the spec states, or what it says to draw.
    """
    rng, arrays = np.random.default_rng(0), []
    least, most = spec.tolerance.range.get("float64", (0, 4))
    span = (1, 4) if np.dtype(dtype).kind in "iu" else (max(least, min(most, 4) / 4), min(most, 4))
    for index, given in enumerate(map(parse_tensor_type, example.inputs)):
        shape = [dim if isinstance(dim, int) else 2 for dim in given.shape]
        declared = input_at(spec, index)
        has_role = given.dtype.kind != "f" and (
            declared.name in spec.draw or declared.type == "bool"
        )
        is_kept = (
            has_role or not dtype or not is_among(np.dtype(dtype), input_dtypes(spec, declared))
        )
        arrays.append(
            np.asarray(rng.uniform(*span, shape)).astype(given.dtype if is_kept else dtype)
        )
    if spec.draw and example.outputs:
        resolved = resolve_call(spec, *bind(spec, arrays, example.arguments))
        meant = (as_meant(resolved, index, rng) for index in range(len(arrays)))
        arrays = [x if drawn is None else drawn for x, drawn in zip(arrays, meant, strict=True)]
    return tuple(arrays)


def example_calls(name, dtype=None):
    """Yield each of the op's examples that it accepts as a call, in this dtype if it takes that."""
    spec = opreg.default_registry[name]
    dtype = dtype if dtype and takes(spec, dtype) else None
    for example in (example for example in spec.examples if example.outputs):
        yield Call(spec, *bind(spec, example_inputs(spec, example, dtype), example.arguments))


def example_call(name, dtype=None):
    """Return the first of those."""
    return next(example_calls(name, dtype))


def has_true_gradient(spec):
    """Return whether finite differences should find what the op gives for a gradient."""
    derived = spec.body and not spec.name.endswith("_bp") and _maps_floats(spec)
    return bool(spec.gradient or derived) and not spec.tolerance.surrogate_gradient


def _maps_floats(spec):
    example = next(example for example in spec.examples if example.outputs)
    sides = (example.inputs, example.outputs)
    return all(any(text.startswith("float") for text in side) for side in sides)


def first_float(call):
    """Return the place of the first input that is a float."""
    return next(at for at, x in enumerate(call.inputs) if x is not None and is_float(x.dtype))


def as_out(call, outputs):
    """Return outputs as the op's function takes them."""
    return tuple(outputs) if call.spec.gives_tuple else outputs[0]


def builder_of(call):
    builder = opreg.DynamicCustomOp.builder(call.spec.name)
    return builder.add_inputs(*call.inputs).set_arguments(call.arguments)


def with_found_sizes(inferred, result):
    """Return an inferred shape, with the result's size for each that only a run finds."""
    pairs = zip(inferred.shape, result.shape, strict=True)
    return tuple(dim if isinstance(dim, int) else size for dim, size in pairs)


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
