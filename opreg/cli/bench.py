"""`opreg bench`, which times an op beside its twin and a plain copy."""

import argparse
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial, wraps
from timeit import timeit
from typing import Any

import numpy as np

from opreg.backends.cpu.native import get_num_threads
from opreg.backends.key import with_absent
from opreg.backends.python import call_by_name, python_operands
from opreg.calls.functions import make_function
from opreg.cli.call import configure, parse_call
from opreg.cli.common import Command, Outcome
from opreg.cli.model import is_model
from opreg.dtypes import Array, is_float
from opreg.errors import ArgumentError, DataError
from opreg.shapes.tensor_type import TensorType
from opreg.spec.binding import Arguments, input_at, input_name, name_inputs
from opreg.spec.inference import bind_types, resolve_call
from opreg.spec.python_file import function_in
from opreg.spec.resolution import Resolved
from opreg.testing.domains import as_meant

_BATCH_SECONDS, _SECONDS = 0.01, 0.2

_Run = Callable[[], Any]


def _bench(options: argparse.Namespace) -> Outcome:
    def add_own(parser: argparse.ArgumentParser, count: str) -> None:
        help_text = "such as 8,3,32,32 (float32) or 'int8[8, 3]'"
        parser.add_argument("types", nargs=count, metavar="TYPE", help=help_text)

    if is_model(options.op):
        raise ArgumentError(f"bench times one op, but {options.op} is a model")
    spec, named = parse_call(options, "bench", add_own)
    lists = options.iargs, options.targs, options.bargs
    spec, types, arguments = bind_types(spec, options.types, *lists, **named)
    for index, given in enumerate(types):
        if given and not all(isinstance(dim, int) for dim in given.shape):
            raise ArgumentError(
                f"{spec.name}: {input_name(spec, index)} is {given}, but only sizes can be timed;"
                " give a number for each symbol"
            )
    resolved = resolve_call(spec, types, arguments)
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        op, twin, outputs = _warmed_up(resolved, arguments)
        read = [x for at, x in enumerate(types) if x and not input_at(spec, at).shape_only]
        # A copy reads and writes each of its bytes.
        moved = sum(x.size * x.dtype.itemsize for x in (*read, *outputs))
        seconds = {
            "op": _seconds(op),
            "twin": _seconds(twin) if callable(twin) else None,
            "copy": _seconds(np.ones(moved // 2, np.uint8).copy),
        }
    data = {
        "op": spec.name,
        "inputs": [str(x) for x in types if x],
        "outputs": [str(TensorType(y.shape, y.dtype)) for y in outputs],
        "threads": get_num_threads(),
        "seconds": seconds,
    }
    return Outcome("\n".join(_report(data, twin)), data)


def _warmed_up(resolved: Resolved, arguments: Arguments) -> tuple[_Run, _Run | str, list[Array]]:
    """Return calls of the op and its twin that have each run once, and the op's outputs.

    Unless the spec says how to draw them, integers may be indices into any axis. The twin finds the
    longest that they can range over, since a kernel might not check them.
    """
    spec, types = resolved.spec, resolved.inputs
    has_integers = any(x and x.dtype.kind in "iu" for x in types)
    *longer, least = sorted({n for x in types if x for n in x.shape if n > 1} or {2}, reverse=True)
    for limit in [*(longer if spec.twin and has_integers else ()), least, 1]:
        rng = np.random.default_rng(0)
        meant = (as_meant(resolved, at, rng) for at in range(len(types)))
        inputs = [
            x and _data(x.shape, x.dtype, limit, rng) if given is None else given
            for x, given in zip(types, meant, strict=True)
        ]
        twin = _twin(resolved, inputs)
        if isinstance(twin, str) and limit > least:
            continue
        op = partial(make_function(spec), **name_inputs(spec, inputs), **arguments)
        with suppress(*[DataError] * (has_integers and limit > 1)):
            return op, twin, [*_arrays(op())]
    raise AssertionError


def _data(shape: tuple[int, ...], dtype: Any, limit: int, rng: np.random.Generator) -> Array:
    """Return floats that suit a logarithm or an arcsine, or integers that suit a divisor."""
    if is_float(dtype):
        return np.asarray(rng.uniform(0.05, 0.95, shape)).astype(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.integers(0, 2, shape, dtype))
    return np.asarray(
        rng.integers(min(1, limit - 1), min(limit, np.iinfo(dtype).max), shape, dtype)
    )


def _twin(resolved: Resolved, inputs: Sequence[Any]) -> _Run | str:
    """Return a call of the twin with nothing left to look up, or why there is none."""
    spec = resolved.spec
    if not spec.twin:
        return "the op has none"
    twin = function_in(spec.twin, spec.name)
    operands = [
        x if x is None else x.copy() for x in python_operands(resolved, with_absent(inputs))
    ]
    (run,) = call_by_name(wraps(twin)(lambda **named: partial(twin, **named)), resolved, operands)
    try:
        run()
    except Exception as error:
        return f"it raised {type(error).__name__}: {error}"
    return run  # type: ignore[no-any-return]


def _arrays(result: Any) -> Iterator[Array]:
    if isinstance(result, tuple | list):
        yield from (array for item in result for array in _arrays(item))
    elif result is not None:
        yield result


def _seconds(run: _Run) -> float:
    """Return the time of a call in the best of several batches."""
    calls = 1
    while (first := timeit(run, number=calls)) < _BATCH_SECONDS:
        calls *= 2
    more = (timeit(run, number=calls) for _ in range(max(int(_SECONDS / first), 2)))
    return min(first, *more) / calls


def _report(data: dict[str, Any], twin: _Run | str) -> Iterator[str]:
    inputs, outputs = ", ".join(data["inputs"]), ", ".join(data["outputs"])
    yield f"{data['op']}({inputs}) -> {outputs}, with up to {data['threads']} thread(s)"
    for name, seconds in data["seconds"].items():
        if seconds is None:
            yield f"{name:4}  not timed: {twin}"
        else:
            yield f"{name:4} {seconds * 1e6:12,.1f} us {seconds / data['seconds']['op']:9.2f}x"


COMMANDS: list[Command] = [
    (
        "bench",
        "Time an op beside its twin and a plain copy.",
        partial(configure, usage="TYPE..."),
        _bench,
    )
]
