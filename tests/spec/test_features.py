"""The parts of a spec that no built-in op uses yet, through a user's C kernel."""

import numpy as np
import pytest

import opreg
from opreg.errors import DataError, KernelError
from opreg.testing import check_op

JOIN = """
format = 1
name = "join"
types.T = "numeric"
iargs = [
  { name = "axis", kind = "axis", default = -1 },
  { name = "backwards", kind = "flag", default = false },
]
inputs = [{ name = "parts", type = "T", variadic = true }]
let.length = "total_size(parts)"
require = [{ that = "parts[0].rank >= 1", else = "parts must have an axis" }]
outputs = [{ name = "y", type = "T", shape = "[length]" }]
rules = "rules.py"
kernel = "op.c"
twin = "rules.py"
"""
JOIN_PYTHON = """
import numpy as np
from opreg.shapes import Dim
def total_size(parts) -> Dim:
    return sum(part.size for part in parts)
def join(parts, backwards):
    return np.concatenate([part.ravel() for part in parts])[::-1 if backwards else 1]
"""
JOIN_KERNEL = """
static int join_kernel(const opreg_call *call, const join_args *args) {
    for (int64_t part = 0, at = 0; part < args->parts.count; part++)
        for (int64_t i = 0; i < args->parts.items[part].size; i++, at++)
            args->y.data[args->backwards ? args->length - 1 - at : at] =
                ((const elem *)args->parts.items[part].data)[i];
    return OPREG_OK;
}
"""
AFFINE = """
format = 1
name = "affine"
types.T = "floats"
bargs = [{ name = "with_signs", default = false }]
inputs = [
  { name = "x", type = "T", shape = "[N]" },
  { name = "bias", type = "T", shape = "[N]", optional = true },
]
let.half = "N / 2"
outputs = [
  { name = "y", type = "T", shape = "[N]" },
  { name = "doubled_bias", type = "T", shape = "[N]", when = "bias" },
  { name = "signs", type = "bool", shape = "[N]", when = "with_signs" },
]
gradient.x = "grad.y * half"
gradient.bias = "grad.y + 2 * grad.doubled_bias"
kernel = "op.c"
"""
AFFINE_KERNEL = """
static int affine_kernel(const opreg_call *call, const affine_args *args) {
    for (int64_t i = 0; i < args->N; i++) {
        args->y.data[i] = args->x.data[i] * args->half + (args->bias.data ? args->bias.data[i] : 0);
        if (args->doubled_bias.data) args->doubled_bias.data[i] = 2 * args->bias.data[i];
        if (args->signs.data) args->signs.data[i] = args->x.data[i] < 0;
    }
    return OPREG_OK;
}
"""


@pytest.fixture
def load(tmp_path, scratch_registry):
    def load(spec, kernel):
        for name, text in (("op.toml", spec), ("op.c", kernel), ("rules.py", JOIN_PYTHON)):
            (tmp_path / name).write_text(text)
        return getattr(opreg.ops, opreg.load(tmp_path)[0].name)

    return load


def test_a_variadic_input_takes_any_number_of_arrays_of_one_dtype(load):
    join = load(JOIN, JOIN_KERNEL)
    assert join([[n] for n in range(40)]).tolist() == list(range(40))
    op = (
        opreg.DynamicCustomOp.builder("join")
        .add_inputs([1], [2, 3])
        .add_integer_arguments(0, 1)
        .build()
    )
    assert opreg.execute(op)[0].tolist() == [3, 2, 1]
    for parts, words in (
        ([], "missing input 0"),
        ([[1], [1.0]], r"parts\[1\] must have the dtype of parts\[0\]"),
        (np.ones(2), "must be a list"),
    ):
        with pytest.raises(opreg.OpError, match=words):
            join(parts)
    assert check_op("join", calls=5)["twin"]


def test_outputs_may_depend_on_an_optional_input_or_a_flag(load):
    affine, x = load(AFFINE, AFFINE_KERNEL), np.array([1, -2, 3], "float16")
    assert [y.tolist() for y in affine(x)] == [[1.5, -3, 4.5]]
    assert [y.tolist() for y in affine(x, with_signs=True)] == [
        [1.5, -3, 4.5],
        [False, True, False],
    ]
    assert [y.tolist() for y in affine(x, x)] == [[2.5, -5, 7.5], [2, -4, 6]]
    assert check_op("affine", calls=10)["gradient"]


def test_several_supplied_outputs_must_all_be_there_and_apart(load):
    affine, x, out = load(AFFINE, AFFINE_KERNEL), np.ones(2), np.zeros((2, 2))
    affine(x, x, out=tuple(out))
    assert out.tolist() == [[2, 2], [2, 2]]
    for wrong, words in ((out[0], "give all of the outputs"), ((out[0], out[0]), "overlaps")):
        with pytest.raises(opreg.OpError, match=words):
            affine(x, x, out=wrong)


def doubled(**fields):
    inputs, outputs = (
        [{"name": "x", "type": "int64"}],
        [{"name": "y", "type": "int64", "shape": lambda x: x.shape}],
    )
    opreg.register(opreg.OpSpec(name="doubled", inputs=inputs, outputs=outputs, **fields))
    return opreg.ops.doubled


def test_an_op_with_no_kernel_can_be_inferred_but_not_run(scratch_registry):
    function = doubled()
    assert opreg.infer("doubled", [[1, 2]]) == (opreg.TensorType([2], "int64"),)
    with pytest.raises(KernelError, match="doubled: this op has no kernel"):
        function([1])


def test_a_python_kernel_cannot_return_a_view_of_its_input(scratch_registry):
    x = np.arange(3)
    assert not np.shares_memory(doubled(kernel=lambda x: x)(x), x)


@pytest.mark.parametrize(
    ("kernel", "error", "words"),
    [
        (lambda x: x * 2.0, KernelError, r"returned float64\[2\], but the spec infers int64\[2\]"),
        (lambda x: x[:1], KernelError, r"returned int64\[1\]"),
        (lambda x: np.add(x, x, out=x), DataError, "read-only"),
        (lambda xx: xx, opreg.OpError, "unknown name 'xx'; did you mean 'x'"),
    ],
)
def test_a_python_kernel_is_held_to_the_spec(scratch_registry, kernel, error, words):
    with pytest.raises(error, match=words):
        doubled(kernel=kernel)([1, 2])
