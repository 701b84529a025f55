"""Hostile calls of every op. Each must give its twin's result, or be refused as inference is.

A call starts from a spec's example, and has some of its shapes, dtypes, strides, data and arguments
spoiled. It is made by name or by ND4J's positions, and then again, through the cached plan, into
outputs that may be strided, overlap an input or be one.
"""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np
from layouts import overlapping, scattered

import opreg
from opreg.dtypes import GROUPS
from opreg.errors import ArgumentError, DataError, DTypeError, ShapeError
from opreg.shapes.tensor_type import parse_tensor_type
from opreg.spec.binding import bind
from opreg.spec.inference import resolve_call
from opreg.testing import Call
from opreg.testing.compare import difference
from opreg.testing.data import FILLERS, indices
from opreg.testing.domains import as_meant, with_a_stray
from opreg.testing.formula import Twin
from opreg.testing.kernel_checks import machine, plan_of
from opreg.testing.reference import Reference, reference_of
from opreg.testing.strategies import in_range

SPECS = [spec for spec in opreg.default_registry.values() if spec.pure]
REFUSALS = (ArgumentError, DTypeError, ShapeError)
DTYPES = GROUPS["any"]
SMALL = [0, 1, 1, 2, 2, 3, 4, 5, 7, -1, -2]
EXTREME = [2**31 - 1, 2**31, 2**32 + 1, 2**40, 2**61, 2**62, 2**63 - 1, 2**63]
# Some hash like a value that is valid, and so is in the plan cache.
MISTYPED = [
    True,
    False,
    1.0,
    2.0,
    None,
    "1",
    [],
    [[1]],
    np.float32(1),
    np.int8(2),
    np.array([1, 1]),
]
SIZES = [0, 1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 16, 17, 33, 49]
REALS = [0.0, -0.0, 1.0, -1.5, 0.25, 7.0, np.inf, np.nan]
MOST_ELEMENTS = 30_000


def integer(dice):
    if dice.random() < 0.85:
        return dice.choice(SMALL)
    return dice.choice(EXTREME) * dice.choice([1, 1, -1])


def spoiled_value(dice, argument, rank):
    count = dice.choice([max(rank - 2, 0), rank, dice.randrange(4)])
    if dice.random() < 0.05:
        return dice.choice(MISTYPED)
    match argument.kind:
        case "int" | "axis":
            return integer(dice)
        case "pair":
            return [integer(dice), integer(dice)]
        case "ints" | "axes":
            return [integer(dice) for _ in range(count)]
        case "pairs":
            return [[integer(dice), integer(dice)] for _ in range(count)]
        case "real":
            return dice.choice(REALS)
        case "reals":
            return [dice.choice(REALS) for _ in range(dice.choice([0, 1, 3, 300]))]
        case "text":
            return "".join(dice.choices("aé\0%😀", [20, 3, 0.1, 3, 3], k=dice.choice(SIZES)))
        case "flag":
            return dice.random() < 0.5
    return dice.choice(argument.enum or [dtype.name for dtype in DTYPES])


def spoiled_types(dice, types):
    """Change every dim that is one size to another, which often leaves the call valid."""
    shapes = [t and list(t.shape) for t in types]
    dims = list(dict.fromkeys(dim for shape in shapes for dim in shape or ()))
    changed = {
        d: dice.choice(SIZES) for d in dims if not isinstance(d, int) or dice.random() < 0.25
    }
    if len(dims) > 1 and dice.random() < 0.03:
        changed |= dict(zip(dice.sample(dims, 2), (0, dice.choice([2**31, 2**40])), strict=True))
    shapes = [shape and [changed.get(dim, dim) for dim in shape] for shape in shapes]
    if not types:
        return types
    if dice.random() < 0.15:
        shapes[0] = [dice.choice(SIZES[:8]) for _ in range(dice.randrange(9))]
    common = dice.choice(["float32", "float64", dice.choice(DTYPES)])
    dtypes = [t and (common if t.dtype.kind == "f" else t.dtype) for t in types]
    if dice.random() < 0.2:
        dtypes[dice.randrange(len(dtypes))] = dice.choice(DTYPES)
    return [t and opreg.TensorType(s, d) for t, s, d in zip(types, shapes, dtypes, strict=True)]


def fit_gradient(spec, types, arguments):
    """Give a _bp op's g the shape that its rule asks for, which chance never would."""
    for index, declared in enumerate(spec.inputs):
        forward = spec.name.endswith("_bp") and opreg.default_registry.get(spec.name[:-3])
        if declared.name == "g" and forward:
            named = {k: v for k, v in arguments.items() if k in forward.arguments}
            (y,) = opreg.infer(forward.name, [t for t in types[:index] if t], **named)
            types[index] = opreg.TensorType(y.shape, types[index].dtype)


def filled(dice, types):
    rng, arrays = np.random.default_rng(dice.getrandbits(32)), []
    for t in types:
        x = t and dice.choice(FILLERS)(t.shape, t.dtype, rng)
        if t and t.dtype.kind in "iu" and arrays and arrays[0].ndim and dice.random() < 0.5:
            x = indices(t.shape, t.dtype, rng, dice.choice(arrays[0].shape) + dice.randrange(2))
        if t and arrays and dice.random() < 0.1 and (t.shape, t.dtype) == layout_of(arrays[0]):
            arrays.append(arrays[0])
        else:
            arrays.append(t and (scattered(dice, x) if dice.random() < 0.4 else x.copy()))
    return tuple(arrays)


def fit_data(dice, call):
    """Give most inputs the values that the spec asks for, without which few would be taken."""
    rng, inputs = np.random.default_rng(dice.getrandbits(32)), list(call.inputs)
    with suppress(*REFUSALS):
        resolved = resolve_call(call.spec, *bind(call.spec, inputs, call.arguments))
        for at, x in enumerate(inputs):
            if x is not None and dice.random() < 0.85:
                meant = as_meant(resolved, at, rng)
                if meant is not None and x.size and x.dtype.kind in "iu" and dice.random() < 0.1:
                    meant = with_a_stray(meant, rng)
                meant = in_range(resolved, at, x if meant is None else meant)
                if meant.tobytes() != x.tobytes():
                    inputs[at] = scattered(dice, meant) if dice.random() < 0.4 else meant
    return replace(call, inputs=tuple(inputs))


def layout_of(x):
    return x.shape, x.dtype


def known_dims(x):
    return [dim for dim in x.shape if isinstance(dim, int)]


def is_small(types):
    return all(math.prod(known_dims(t)) <= MOST_ELEMENTS for t in types if t)


def draw(dice, spec):
    """Return a call, or None if it would be large."""
    example = dice.choice([example for example in spec.examples if example.outputs])
    given = tuple(map(parse_tensor_type, example.inputs))
    types, arguments = bind(spec, given, example.arguments)
    types = spoiled_types(dice, types)
    rank = len(types[0].shape) if types else 0
    for name in dice.sample(list(spec.arguments), min(dice.randrange(3), len(spec.arguments))):
        arguments[name] = spoiled_value(dice, spec.arguments[name], rank)
    if spec.name != "upsampling2d_bp":
        with suppress(*REFUSALS):
            fit_gradient(spec, types, arguments)
    spans = (math.prod(filter(None, t.shape)) for t in types if t)
    if is_small(types) and max(spans, default=0) < 2**56:
        return fit_data(dice, Call(spec, filled(dice, types), arguments))
    return None


def by_position(dice, call):
    """Return the call that the builder makes of this one's IArgs, with one changed or left out."""
    op = opreg.DynamicCustomOp.builder(call.spec.name).add_inputs(*call.inputs)
    op = op.set_arguments(**call.arguments).build()
    iargs, at = list(op.iargs), dice.randrange(len(op.iargs) + 1)
    iargs[at : at + 1] = [integer(dice) for _ in range(dice.choice([0, 1, 1, 1, 1, 2]))]
    builder = opreg.DynamicCustomOp.builder(op.name).add_inputs(*op.inputs)
    builder.add_integer_arguments(*iargs).add_floating_point_arguments(*op.targs)
    op = builder.add_boolean_arguments(*op.bargs).build()
    return Call(op.spec, op.inputs, op.properties)


def twin_can_follow(call, outputs):
    """The twins go tap by tap, in int64, so they cannot follow a huge window or axis.

    Nor need they beyond the values that the spec is meant for.
    """
    spec, inputs = call.spec, [(at, x) for at, x in enumerate(call.inputs) if x is not None]
    for name, among in ((name, draw.among) for name, draw in spec.draw.items() if draw.among):
        if call.arguments[name] not in map(spec.arguments[name].accept, among):
            return False
    if not all(np.array_equal(in_range(call._resolved, at, x), x, True) for at, x in inputs):
        return False
    sizes = (x for _, x in inputs if x.dtype.kind in "iu" and spec.dynamic and spec.draw)
    if any(x.max(initial=0) > MOST_ELEMENTS for x in sizes):
        return False
    names = ("kernel_size", "stride", "dilation", "padding", "pnorm", "output_padding", "radius")
    numbers = (np.array(call.arguments.get(name) or 0, float) for name in names)
    dims = (dim for x in (*call.inputs, *outputs) if x is not None for dim in known_dims(x))
    return all(abs(n).max(initial=0) < 100 for n in numbers) and max(dims, default=0) < 2**20


def run_again(dice, call, results):
    """Return the results of a run into awkward outputs, and the bits that they must have."""
    inputs, outs = list(call.inputs), [np.empty_like(y) for y in results]
    if dice.random() < 0.3:
        outs = [scattered(dice, y, repeating=False) for y in outs]
    elif dice.random() < 0.4 and inputs:
        at = dice.choice([at for at, x in enumerate(inputs) if x is not None])
        place = dice.randrange(len(outs))
        inputs[at], outs[place] = overlapping(dice, inputs[at], outs[place])
    elif dice.random() < 0.5 and len(outs) > 1:
        free = [at for at, x in enumerate(inputs) if x is not None]
        dice.shuffle(free)
        for place, at in zip(range(len(outs)), free, strict=False):
            if layout_of(inputs[at]) == layout_of(outs[place]):
                inputs[at] = outs[place] = inputs[at].copy()
        outs[-1] = dice.choice([outs[-1], None])
    call = replace(call, inputs=tuple(inputs))
    wanted = call.run() if call._resolved.follows_strides else results
    return zip(call.run(tuple(outs) if call.spec.gives_tuple else outs[0]), wanted, strict=True)


def outcome(dice, folder, specs=SPECS):
    call = draw(dice, dice.choice(specs))
    try:
        if call and dice.random() < 0.15:
            call = by_position(dice, call)
    except REFUSALS:
        return "refused"
    if call is None:
        return "too large to try"
    try:
        inferred = opreg.infer(call.spec.name, call.inputs, **call.arguments)
    except REFUSALS:
        with suppress(*REFUSALS):
            call.run()
            raise AssertionError(f"it ran, though inference refuses it\n{call}") from None
        return "refused"
    if not is_small(inferred):
        return "too large to try"
    call = Call(call.spec, *bind(call.spec, call.inputs, call.arguments))
    follows = twin_can_follow(call, inferred)
    expected = reference_of(Twin(call), plan_of(call), False) if follows else None
    try:
        with machine(dice.choice([1, 1, 3])):
            results = call.run()
            if not follows and any(y.size > MOST_ELEMENTS for y in results):
                return "too large to try again"
            again = run_again(dice, call, results)
    except (DataError, MemoryError) as error:
        if isinstance(expected, Reference):
            raise AssertionError(f"the twin has a result\n{call}") from error
        return "refused its data"
    assert not isinstance(expected, Exception), f"the twin raised {expected!r}\n{call}"
    problems = [difference("y", second, y) for second, y in again]
    for problem in (*problems, expected and expected.difference(results)):
        assert not problem, f"{problem}\n{call}"
    return "ran" if expected is None else "matched the twin"
