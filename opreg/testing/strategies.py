"""Hypothesis strategies that draw valid calls from a spec."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st
from numpy.typing import DTypeLike

from opreg.dtypes import DType, as_dtype, converts
from opreg.errors import DTypeError
from opreg.inference import resolve_call
from opreg.registry import Registry, chosen
from opreg.shapes.tensor_type import TensorType, parse_tensor_type
from opreg.spec.binding import Arguments, accept_arguments, bind, input_at
from opreg.spec.dtype_rules import input_dtypes
from opreg.spec.model import Example, OpSpec
from opreg.spec.raw_call import RawCall
from opreg.spec.resolution import Resolved, resolve
from opreg.spec.tensors import Input
from opreg.testing.argument_values import BY_RANK, values, values_by_rank
from opreg.testing.call import Call
from opreg.testing.data import FILLERS
from opreg.testing.sizes import REFUSALS, Draft, largest

# Just around the widths of vectors and tiles.
_LONG_SIZES = (7, 8, 9, 15, 16, 17, 31, 33, 65, 130, 257, 1025)


def calls(
    name: str,
    *,
    dtype: DTypeLike | None = None,
    empty: bool = False,
    max_size: int = 20_000,
    registry: Registry | None = None,
) -> st.SearchStrategy[Call]:
    """Return a strategy for calls that the op's rules accept, with data that has ties and NaN.

    `dtype` fixes that of the main input. With `empty`, some input has no elements; without, none.
    No tensor has more than `max_size` elements.

    >>> from hypothesis import find
    >>> call = find(calls("reduce_sum", dtype="int32"), lambda call: call.inputs[0].ndim == 2)
    >>> call.inputs[0].shape
    (1, 1)
    """
    spec = chosen(registry)[name]
    fixed = None if dtype is None else as_dtype(dtype)
    if fixed is not None and fixed not in input_dtypes(spec, main_input(spec)):
        raise DTypeError(f"{spec.name}: {main_input(spec).name} cannot be {fixed}")
    return calls_of(spec, Wanted(fixed, empty, max_size))


def main_input(spec: OpSpec) -> Input:
    """Return the input whose dtype matters most: the first that has the first type variable."""
    return next((i for i in spec.inputs if i.type in list(spec.types)[:1]), spec.inputs[0])


class Wanted(NamedTuple):
    """What to draw. `long` insists on one long axis, and `special` on values such as NaN."""

    dtype: DType | None = None
    empty: bool = False
    max_size: int = 20_000
    long: bool = False
    special: bool = False


@st.composite
def calls_of(draw: st.DrawFn, spec: OpSpec, wanted: Wanted) -> Call:
    """Draw a call. The spec's examples are a second source, for rules hard to meet by chance."""
    examples = [example for example in spec.examples if example.outputs]
    drawn = None
    if not examples or draw(st.integers(0, 9)) < 9:
        drawn = _draw_fresh(draw, spec, wanted)
    if drawn is None and examples:
        drawn = _draw_from_example(draw, spec, draw(st.sampled_from(examples)), wanted)
    if drawn is None:
        reject()
    resolved, arguments = drawn
    if (
        any(t and not t.size for t in resolved.inputs) != wanted.empty
        or largest(resolved) > wanted.max_size
    ):
        reject()
    fillers = [
        draw(st.sampled_from(FILLERS[-1:] if wanted.special else FILLERS)) for _ in resolved.inputs
    ]
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    inputs = (
        t and fill(t.shape, t.dtype, rng) for t, fill in zip(resolved.inputs, fillers, strict=True)
    )
    return Call(spec, tuple(inputs), arguments)


def _draw_dtypes(
    draw: st.DrawFn, spec: OpSpec, present: list[bool], main: DType | None
) -> list[Any]:
    first = main_input(spec)
    variables: dict[Any, DType] = {} if main is None else {first.type: main}
    for declared in spec.inputs:
        if declared.type in spec.types and declared.type not in variables:
            variables[declared.type] = draw(st.sampled_from(input_dtypes(spec, declared)))
    dtypes = []
    for index, is_there in enumerate(present):
        declared = input_at(spec, index)
        options = list(input_dtypes(spec, declared))
        if declared.convert:
            target = variables[declared.convert]
            options = [target] * 12 * (target in options) + [
                d for d in options if converts(d, target)
            ]
        elif declared.type in spec.types or (declared is first and main is not None):
            options = [variables[declared.type]]
        dtypes.append(draw(st.sampled_from(options)) if is_there else None)
    return dtypes


def _draw_fresh(draw: st.DrawFn, spec: OpSpec, wanted: Wanted) -> tuple[Resolved, Arguments] | None:
    present = [not declared.optional or draw(st.booleans()) for declared in spec.inputs]
    present += [True] * draw(st.integers(0, 2)) if spec.inputs[-1].variadic else []
    dtypes = _draw_dtypes(draw, spec, present, wanted.dtype)
    named = {n: draw(values(a)) for n, a in spec.arguments.items() if a.kind not in BY_RANK}
    sizes: list[int] = []

    def new_sizes(least: int, most: int) -> tuple[int, ...]:
        sizes.extend(fresh := draw(st.lists(st.integers(1, 5), min_size=least, max_size=most)))
        return tuple(range(len(sizes) - len(fresh), len(sizes)))

    dims: dict[str, Any] = {}
    free_shapes: dict[int, tuple[int | None, ...]] = {}
    base: tuple[int, ...] | None = None
    rank = 0
    for index in range(len(present)):
        declared = input_at(spec, index)
        case = named[str(spec.switch)] if isinstance(declared.shape, dict) else None
        pattern = spec.names.patterns.get((declared.name, case))
        for name, place in pattern.places.items() if pattern else ():
            if name not in dims:
                dims[name] = new_sizes(1, 1)[0] if isinstance(place, int) else new_sizes(0, 2)
        if not pattern:
            base = new_sizes(0, 5) if base is None else base
            free_shapes[index] = draw(_broadcastable(base))
        if not index:
            starred = sum(len(dim) for dim in dims.values() if isinstance(dim, tuple))
            rank = pattern.least_rank + starred if pattern else len(free_shapes[0])
    if sizes and (wanted.empty or wanted.long or draw(st.booleans())):
        sizes[draw(st.integers(0, len(sizes) - 1))] = (
            0 if wanted.empty else draw(st.sampled_from(_LONG_SIZES))
        )
    for name, argument in spec.arguments.items():
        if argument.kind in BY_RANK:
            named[name] = draw(values_by_rank(argument, rank, [sizes[i] for i in base or ()]))
    with suppress(*REFUSALS):
        arguments = accept_arguments(spec, named)
        resolved = Draft(spec, dtypes, arguments, dims, free_shapes).settle(sizes, wanted.max_size)
        if resolved:
            return _nudge_derived(draw, resolved, arguments)
    return None


def _nudge_derived(
    draw: st.DrawFn, resolved: Resolved, arguments: Arguments
) -> tuple[Resolved, Arguments]:
    """Give each pair that was left out a value near the derived one, if the op takes that."""
    for name, argument in resolved.spec.arguments.items():
        if argument.kind == "pair" and arguments[name] is None:
            steps = draw(st.tuples(st.integers(-1, 1), st.integers(-1, 1)))
            with suppress(*REFUSALS):
                nudged = arguments | {name: argument.accept(np.add(resolved.scope[name], steps))}
                resolved, arguments = resolve(resolved.spec, resolved.inputs, nudged), nudged
    return resolved, arguments


def _draw_from_example(
    draw: st.DrawFn, spec: OpSpec, example: Example, wanted: Wanted
) -> tuple[Resolved, Arguments] | None:
    types = [parse_tensor_type(text) for text in example.inputs]
    dims = list(dict.fromkeys(dim for given in types for dim in given.shape))
    sizes = {dim: dim if isinstance(dim, int) else draw(st.integers(1, 12)) for dim in dims}
    if wanted.empty and dims:
        sizes[draw(st.sampled_from(dims))] = 0
    with suppress(*REFUSALS):
        inputs, arguments = bind(spec, RawCall(tuple(types), named=example.arguments))
        dtypes = _draw_dtypes(draw, spec, [given is not None for given in inputs], wanted.dtype)
        concrete = [
            t and TensorType(map(sizes.get, t.shape), d)
            for t, d in zip(inputs, dtypes, strict=True)
        ]
        return resolve_call(spec, concrete, arguments), arguments
    return None


def _broadcastable(base: tuple[int, ...]) -> st.SearchStrategy[tuple[int | None, ...]]:
    with_ones = st.tuples(*(st.sampled_from([place, None]) for place in base))
    shorter = st.builds(lambda shape, cut: shape[cut:], with_ones, st.integers(0, len(base)))
    return st.one_of(st.just(base), st.just(base).map(tuple), with_ones, shorter)
