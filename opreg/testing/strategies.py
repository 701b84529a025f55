"""Hypothesis strategies that draw valid calls from a spec."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st
from numpy.typing import DTypeLike

from opreg.dtypes import DType, arithmetic, as_dtype, converts, is_among, is_float
from opreg.errors import DTypeError
from opreg.shapes.tensor_type import TensorType, parse_tensor_type
from opreg.spec.binding import Arguments, accept_arguments, bind, input_at
from opreg.spec.dtype_rules import input_dtypes
from opreg.spec.inference import resolve_call
from opreg.spec.model import Example, OpSpec
from opreg.spec.registry import Registry, chosen
from opreg.spec.resolution import REFUSALS, Resolved, resolve
from opreg.spec.tensors import Input
from opreg.testing.argument_values import depends_on_rank, lists, values, values_by_rank
from opreg.testing.bodies import open_dtypes
from opreg.testing.call import Call
from opreg.testing.data import FILLERS, Filler, Zone, extremes, indices, within
from opreg.testing.domains import as_meant, with_a_stray
from opreg.testing.floats import limits
from opreg.testing.sizes import Draft
from opreg.testing.skeleton import Skeleton

# Just around the widths of vectors and tiles.
_MEDIUM_SIZES = (35, 17, 9)
# An op with no inputs is searched as if it had one dtype.
_NO_INPUT = Input(name="nothing", type="float32")
_LONG_SIZES = (7, 8, 9, 15, 16, 17, 31, 33, 65, 130, 257, 1025)


def calls(
    name: str,
    *,
    dtype: DTypeLike | None = None,
    empty: bool = False,
    max_size: int = 45_000,
    registry: Registry | None = None,
) -> st.SearchStrategy[Call]:
    """Return a strategy for calls that the op's rules accept, with data that has ties and NaN.

    `dtype` fixes that of the main input. With `empty`, some input has no elements; without, none.
    No input has more than `max_size` elements.

    >>> from hypothesis import find
    >>> call = find(calls("reduce_sum", dtype="int32"), lambda call: call.inputs[0].ndim == 2)
    >>> call.run()[0].dtype
    dtype('int32')
    """
    spec = chosen(registry)[name]
    fixed = None if dtype is None else as_dtype(dtype)
    if fixed is not None and not is_among(fixed, input_dtypes(spec, main_input(spec))):
        raise DTypeError(f"{spec.name}: {main_input(spec).name} cannot be {fixed}")
    drawn = calls_of(spec, Wanted(fixed, empty, max_size))
    # The spec's examples are drawn whatever their size, which the checker needs.
    return drawn.filter(lambda call: all(x is None or x.size <= max_size for x in call.inputs))


def main_input(spec: OpSpec) -> Input:
    """Return the input whose dtype matters most: the first that has the first type variable."""
    typed = (declared for declared in spec.inputs if declared.type in list(spec.types)[:1])
    return next(typed, spec.inputs[0] if spec.inputs else _NO_INPUT)


class Wanted(NamedTuple):
    """What to draw. `long` insists on a long axis, and `longest` names a dim to fill many tiles.

    With `extreme`, floats come from that part of their whole range.
    """

    dtype: DType | None = None
    empty: bool = False
    max_size: int = 45_000
    long: bool = False
    longest: int | None = None
    fillers: tuple[Filler, ...] = FILLERS
    extreme: Zone | None = None
    for_gradient: bool = False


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
    if any(t and not t.size for t in resolved.inputs) != wanted.empty:
        reject()
    return Call(spec, _draw_data(draw, resolved, wanted), arguments)


def _draw_data(draw: st.DrawFn, resolved: Resolved, wanted: Wanted) -> tuple[Any, ...]:
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    arrays: list[Any] = []
    for index, given in enumerate(resolved.inputs):
        lengths = arrays[0].shape if arrays and arrays[0] is not None else ()
        if given is None:
            arrays.append(None)
        elif (meant := as_meant(resolved, index, rng)) is not None and (
            not is_float(given.dtype) or draw(st.booleans())
        ):
            if meant.size and not is_float(given.dtype) and draw(st.integers(0, 9)) == 9:
                meant = with_a_stray(meant, rng)
            arrays.append(meant)
        elif lengths and given.dtype.kind in "iu" and draw(st.booleans()):
            arrays.append(indices(given.shape, given.dtype, rng, draw(st.sampled_from(lengths))))
        elif not is_float(given.dtype):
            arrays.append(draw(st.sampled_from(wanted.fillers))(given.shape, given.dtype, rng))
        else:
            span = span_of(resolved, index, wanted.for_gradient)
            fill: Filler = draw(st.sampled_from(wanted.fillers))
            if wanted.extreme and not (index and draw(st.booleans())):
                fill = partial(extremes, span=span, zone=wanted.extreme)
            arrays.append(fill(given.shape, given.dtype, rng))
    return tuple(in_range(resolved, at, x, wanted.for_gradient) for at, x in enumerate(arrays))


def in_range(resolved: Resolved, index: int, x: Any, for_gradient: bool = False) -> Any:
    """Return an input within its span, if it is a float or is converted to one."""
    if x is not None and is_float(x.dtype):
        return within(x, span_of(resolved, index, for_gradient))
    is_narrowed = x is not None and x.dtype.kind in "iu" and resolved.spec.tolerance.range
    if not (is_narrowed and is_float(resolved.converted_dtype(index))):
        return x
    most = min(int(span_of(resolved, index, for_gradient)[1]), np.iinfo(x.dtype).max)
    return np.asarray(np.clip(x, max(-most, np.iinfo(x.dtype).min), most))


def span_of(resolved: Resolved, index: int, for_gradient: bool) -> tuple[float, float]:
    """Return the magnitudes that a float input can hold, and that the spec says it is meant for."""
    tolerance, given = resolved.spec.tolerance, resolved.inputs[index]
    assert given is not None
    dtypes = list(filter(is_float, (given.dtype, resolved.converted_dtype(index))))
    spans = [(limits(dtype).least, limits(dtype).greatest) for dtype in dtypes]
    applies = not tolerance.inputs or input_at(resolved.spec, index).name in tolerance.inputs
    for stated in [tolerance.range, *[tolerance.gradient_range] * for_gradient] * applies:
        spans += [span for name, span in stated.items() if name == arithmetic(dtypes[-1]).name]
    lows, highs = zip(*spans, strict=True)
    return min(max(lows), min(highs)), min(highs)


def _draw_dtypes(
    draw: st.DrawFn, spec: OpSpec, present: list[bool], main: DType | None
) -> list[Any]:
    first = main_input(spec)
    variables: dict[Any, DType] = {} if main is None else {first.type: main}
    for declared in spec.inputs:
        if declared.type in spec.types and declared.type not in variables:
            variables[declared.type] = draw(st.sampled_from(input_dtypes(spec, declared)))
    if main is None and any(declared.type is None for declared in spec.inputs):
        taken = [d for d in input_dtypes(spec, first) if open_dtypes(spec, d) is not None]
        main = variables.get(first.type, draw(st.sampled_from(taken or [as_dtype("float32")])))
    derived = {} if main is None else open_dtypes(spec, main) or {}
    dtypes = []
    for index, is_there in enumerate(present):
        declared = input_at(spec, index)
        options = list(input_dtypes(spec, declared))
        if declared.name in derived:
            options = [derived[declared.name]]
        elif declared.convert in variables and declared.convert:
            target = variables[declared.convert]
            unconverted = is_among(target, tuple(options)) and not draw(st.booleans())
            options = [target] if unconverted else [d for d in options if converts(d, target)]
        elif declared.type in spec.types or (declared is first and main is not None):
            options = [variables[declared.type]]
        dtypes.append(draw(st.sampled_from(options)) if is_there else None)
    return dtypes


def _draw_sizes(draw: st.DrawFn, count: int, wanted: Wanted) -> list[int]:
    sizes = draw(st.lists(st.integers(1, 5), min_size=count, max_size=count))
    place = st.integers(0, max(count - 1, 0))
    if count and wanted.empty:
        sizes[draw(place)] = 0
    elif count and wanted.longest is not None:
        sizes[wanted.longest % count] = _LONG_SIZES[-1]
    elif count and (wanted.long or draw(st.booleans())):
        if draw(st.booleans()):
            # Several at once, to reach the main loop of a kernel that works in tiles.
            for at in draw(st.permutations(range(count)))[:3]:
                sizes[at] = draw(st.sampled_from(_MEDIUM_SIZES))
        else:
            sizes[draw(place)] = draw(st.sampled_from(_LONG_SIZES))
    return sizes


def _draw_fresh(draw: st.DrawFn, spec: OpSpec, wanted: Wanted) -> tuple[Resolved, Arguments] | None:
    present = [not declared.optional or draw(st.booleans()) for declared in spec.inputs]
    present += [True] * draw(st.integers(0, 2)) if spec.is_variadic else []
    dtypes = _draw_dtypes(draw, spec, present, wanted.dtype)
    floats = not dtypes or is_float(dtypes[spec.inputs.index(main_input(spec))])
    examples = [example.arguments for example in spec.examples if example.outputs]
    named = {
        name: draw(values(argument, floats, [given[name] for given in examples if name in given]))
        for name, argument in spec.arguments.items()
        if not depends_on_rank(argument)
    }
    picked = {name: draw(st.sampled_from(d.among)) for name, d in spec.draw.items() if d.among}
    skeleton = Skeleton(draw, spec, len(present), named | picked)
    sizes = _draw_sizes(draw, skeleton.places, wanted)
    for name, argument in spec.arguments.items():
        if depends_on_rank(argument):
            common = [sizes[place] for place in skeleton.common]
            named[name] = draw(values_by_rank(argument, skeleton.first_rank, common))
    named |= picked
    with suppress(*REFUSALS):
        draft = Draft(spec, dtypes, accept_arguments(spec, named), skeleton)
        resolved = draft.settle(sizes, wanted.max_size)
        # Now that their lengths are known, lists can differ from item to item.
        listed = [
            a
            for a in spec.arguments.values()
            if a.length and not a.otherwise and named[a.name] is not None and a.name not in picked
        ]
        if resolved and listed:
            named |= {a.name: draw(lists(a, len(resolved.scope[a.name]))) for a in listed}
            varied = replace(draft, arguments=accept_arguments(spec, named))
            if settled := varied.settle(sizes, wanted.max_size):
                draft, resolved = varied, settled
        if resolved:
            return _nudge_derived(draw, resolved, draft.arguments)
    return None


def _nudge_derived(
    draw: st.DrawFn, resolved: Resolved, arguments: Arguments
) -> tuple[Resolved, Arguments]:
    """Give each list that was left out a value near the derived one, if the op takes that."""
    for name, argument in resolved.spec.arguments.items():
        is_list = argument.kind == "pair" or argument.length
        if is_list and argument.otherwise and arguments[name] is None:
            steps = np.array([draw(st.integers(-1, 1)) for _ in resolved.scope[name]], int)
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
        inputs, arguments = bind(spec, tuple(types), example.arguments)
        dtypes = _draw_dtypes(draw, spec, [given is not None for given in inputs], wanted.dtype)
        if spec.is_variadic and spec.inputs[-1].type not in spec.types:
            # Its items may have different roles, which only the example shows.
            main = wanted.dtype or dtypes[0]
            dtypes = [main if is_float(t.dtype) else t.dtype for t in inputs]
        concrete = [
            t and TensorType(map(sizes.get, t.shape), d)
            for t, d in zip(inputs, dtypes, strict=True)
        ]
        return resolve_call(spec, concrete, arguments), arguments
    return None
