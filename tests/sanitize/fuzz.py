"""Calls every op with hostile arguments. Each call must give its twin's result, or be refused.

Usage: python -S fuzz.py FOLDER CALLS [SEED], where FOLDER holds the build of opreg to test. Without
-S, an editable install would take its place. A call starts from a valid one, and has some of its
shapes, dtypes, layouts, data and arguments spoiled. It is made twice, cold and then cached.
"""

import multiprocessing
import os
import random
import sys
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

if __name__ == "__main__":
    sys.path[:0] = [
        str(Path(sys.argv[1]).absolute()),
        *map(str, Path(sys.executable).parents[1].glob("lib/*/site-packages")),
    ]

import numpy as np

import opreg
from opreg.dtypes import CODES
from opreg.inference import resolve_call
from opreg.planner import plans
from opreg.shapes.tensor_type import parse_tensor_type
from opreg.spec import RawCall
from opreg.spec.binding import accept_arguments, bind
from opreg.testing import Call
from opreg.testing.compare import difference
from opreg.testing.data import FILLERS
from opreg.testing.kernel_checks import _twin_results, machine, plan_of
from opreg.testing.layouts import LAYOUTS, broadcast

SMALL = [0, 1, 1, 2, 2, 3, 4, 5, 7, -1, -2]
EXTREME = [
    2**31 - 1,
    2**31,
    2**32 + 1,
    2**40,
    2**61,
    2**62,
    2**63 - 1,
    -(2**31),
    -(2**61),
    -(2**63),
]
SIZES = [0, 1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 16, 17, 33, 49]
REALS = [0.0, -0.0, 1.0, -1.5, 0.25, 7.0, np.inf, np.nan]
MOST_ELEMENTS = 30_000


def integer(dice):
    return dice.choice(EXTREME if dice.random() < 0.15 else SMALL)


def spoiled_value(dice, argument, rank):
    count = dice.choice([max(rank - 2, 0), rank, dice.randrange(4)])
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
        case "flag":
            return dice.random() < 0.5
    return dice.choice(argument.enum or [dtype.name for dtype in CODES])


def spoiled_types(dice, types):
    """Change every dim that is one size to another, which often leaves the call valid."""
    shapes = [t and list(t.shape) for t in types]
    dims = list(dict.fromkeys(dim for shape in shapes for dim in shape or ()))
    changed = {
        d: dice.choice(SIZES) for d in dims if not isinstance(d, int) or dice.random() < 0.25
    }
    shapes = [shape and [changed.get(dim, dim) for dim in shape] for shape in shapes]
    if dice.random() < 0.15:
        shapes[0] = [dice.choice(SIZES[:8]) for _ in range(dice.randrange(9))]
    common = dice.choice(["float32", "float64", dice.choice(list(CODES))])
    dtypes = [t and (common if t.dtype.kind == "f" else t.dtype) for t in types]
    if dice.random() < 0.2:
        dtypes[dice.randrange(len(dtypes))] = dice.choice(list(CODES))
    return [t and opreg.TensorType(s, d) for t, s, d in zip(types, shapes, dtypes, strict=True)]


def fit_gradient(spec, types, arguments):
    """Give a _bp op's g the shape that its rule asks for, which chance never would."""
    for index, declared in enumerate(spec.inputs):
        if declared.name == "g" and spec.name.removesuffix("_bp") in opreg.default_registry:
            forward = opreg.default_registry[spec.name.removesuffix("_bp")]
            named = {k: v for k, v in arguments.items() if k in forward.arguments}
            (y,) = opreg.infer(forward.name, [t for t in types[:index] if t], **named)
            types[index] = opreg.TensorType(y.shape, types[index].dtype)


def draw(dice, spec):
    example = dice.choice([example for example in spec.examples if example.outputs])
    given = tuple(map(parse_tensor_type, example.inputs))
    types, arguments = bind(spec, RawCall(given, named=example.arguments))
    types = spoiled_types(dice, types)
    for name in dice.sample(list(spec.arguments), min(dice.randrange(4), len(spec.arguments))):
        arguments[name] = spoiled_value(dice, spec.arguments[name], len(types[0].shape))
    arguments = accept_arguments(spec, arguments)
    if spec.name != "upsampling2d_bp":
        fit_gradient(spec, types, arguments)
    resolved = resolve_call(spec, types, arguments)
    sizes = (
        np.prod([*filter(None, t.shape)], dtype=float)
        for t in (*resolved.inputs, *resolved.outputs)
        if t
    )
    if max(sizes) > MOST_ELEMENTS:
        raise MemoryError
    rng = np.random.default_rng(dice.getrandbits(32))
    # Exactly as large as they say, so that the sanitizer sees the first stray byte.
    arrays = [
        t and dice.choice(FILLERS[:3] + FILLERS[4:])(t.shape, t.dtype, rng).copy() for t in types
    ]
    layouts = [np.asarray] * 8 + [*LAYOUTS.values(), broadcast]
    return Call(spec, tuple(x if x is None else dice.choice(layouts)(x) for x in arrays), arguments)


def is_twins_size(call):
    """The twins go tap by tap, in int64, so they cannot follow a huge window."""
    windows = (
        call.arguments.get(name)
        for name in ("kernel_size", "stride", "dilation", "padding", "pnorm", "output_padding")
    )
    return all(np.abs(np.array(value or 0, float)).max(initial=0) < 100 for value in windows)


def outcome(dice, spec):
    try:
        call = draw(dice, spec)
        with machine(dice.choice([1, 1, 3])):
            results = call.run()
            outs = tuple(np.empty_like(y) for y in results)
            again = call.run(outs if len(spec.outputs) > 1 else outs[0])
    except (opreg.OpError, MemoryError) as error:
        if isinstance(error, opreg.errors.SpecError | opreg.errors.KernelError):
            raise
        return "refused"
    expected = _twin_results(call, plan_of(call)) if is_twins_size(call) else None
    assert not isinstance(expected, Exception), f"the twin raised {expected!r}\n{call}"
    for y, second, wanted in zip(results, again, expected or results, strict=True):
        problem = difference("y", second, y) or difference("y", y, wanted, call.inputs)
        assert not problem, f"{problem}\n{call}"
    return "ran" if expected is None else "matched its twin"


def fuzz(seeds):
    warnings.simplefilter("ignore")
    specs, counts = list(opreg.default_registry.values()), Counter()
    for seed in seeds:
        if seed % 5000 == 0:
            plans.clear()
        try:
            counts[outcome(random.Random(seed), specs[seed % len(specs)])] += 1
        except Exception as error:
            print(
                f"seed {seed}, {specs[seed % len(specs)].name}: {type(error).__name__}: {error}"[
                    :1500
                ],
                flush=True,
            )
            counts["failed"] += 1
    return counts


if __name__ == "__main__":
    assert Path(opreg.__file__).is_relative_to(Path(sys.argv[1]).absolute())
    calls, first = int(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 0
    workers = len(os.sched_getaffinity(0))
    shares = [range(first + n, first + calls, workers) for n in range(workers)]
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork")) as pool:
        total = sum(pool.map(fuzz, shares), Counter())
    print(dict(total))
    sys.exit(total["failed"] > 0 or total["matched its twin"] < calls / 10)
