"""Runs one call in every way that could expose a fault in its kernel."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from zlib import crc32

import numpy as np

from opreg.backends.cpu.native import native
from opreg.backends.interface import Arrays, Plan
from opreg.backends.key import ABSENT, layout, with_absent, with_none
from opreg.dtypes import Array
from opreg.errors import DataError
from opreg.program.planner import make_plan, plans
from opreg.spec.binding import input_name
from opreg.spec.independence import Cuts, arguments_for_pieces, independent_axes
from opreg.spec.resolution import REFUSALS
from opreg.testing.call import Call
from opreg.testing.compare import Failure, difference, first_place
from opreg.testing.formula import ByBody, Itself, Twin
from opreg.testing.layouts import LAYOUTS, broadcast, roomy
from opreg.testing.reference import Reference, reference_of
from opreg.testing.sanitizer import is_sanitized


@contextmanager
def machine(threads: int, isa: str | None = None) -> Iterator[None]:
    """Plan with this instruction set, and share out even the smallest loop among the threads."""
    state = native()
    before = state.lib.opreg_pool_threads(), state.isa
    state.set_threads(threads)
    state.isa = isa or state.isa
    state.lib.opreg_pool_split_everything(True)
    # The plans of a body's ops are cached, whatever instruction set they were made for.
    kept = plans.copy() if state.isa != before[1] else None
    plans.clear() if kept else None
    try:
        yield
    finally:
        state.lib.opreg_pool_split_everything(False)
        state.lib.opreg_poison_scratch(-1, False)
        state.set_threads(before[0])
        state.isa = before[1]
        if kept is not None:
            plans.clear()
            plans.update(kept)


def plan_of(call: Call, inputs: Arrays = ()) -> Plan:
    """Return a plan that is not cached, and so follows the instruction set now in force."""
    own = with_absent(call.inputs)
    alike = all((x.shape, x.dtype) == (y.shape, y.dtype) for x, y in zip(inputs, own, strict=False))
    return make_plan(call.spec, inputs or own, call.arguments, call._resolved if alike else None)


def _plan_like(call: Call, plan: Plan, inputs: Arrays) -> Plan:
    """Return the call's own plan if it serves these inputs, as it would from the cache."""
    is_alike = [*map(layout, inputs)] == [*map(layout, with_absent(call.inputs))]
    return plan if is_alike else plan_of(call, inputs)


def check_call(call: Call, full_range: bool = False) -> bool:
    """Raise a Failure if the kernel is at fault, and a DataError if it may rightly refuse."""
    with machine(threads=1):
        check_body_types(call)
        plan, spec = plan_of(call), call.spec
        # What runs as a body is held to the twin alone, if there is one.
        by_body = spec.body and not (spec.twin and call._resolved.runs_body)
        formulas = {"twin": spec.twin and Twin(call), "body": by_body and ByBody(call)}
        judges = {n: reference_of(f, plan, full_range) for n, f in formulas.items() if f}
        judge, expected = next(iter(judges.items()), ("twin", None))
        if not call._resolved.is_pure:
            # No two runs need agree, in the kernel or the twin. The twin has shown its types.
            _check_memory(call, plan)
            return True
        try:
            results = _check_memory(call, plan)
        except DataError as error:
            if expected is None or isinstance(expected, Exception):
                raise
            raise Failure(
                "values", f"the {judge} gives a result, but the kernel failed: {error}"
            ) from None
        if isinstance(expected, Exception):
            raise Failure(
                "values", f"the kernel gives a result, but the {judge} raised {expected!r}"
            )
        reference = expected or Reference(Itself(call), results, plan, full_range)
        with _checking("values"):
            for name, other in (judges | {judge: reference}).items():
                if isinstance(other, Reference):
                    _judge(f"against the {name}", other, results)
        with _checking("layouts"):
            _check_layouts(call, plan, results, reference)
        with _checking("in place"):
            _check_in_place(call, plan, results)
        with _checking("independent axes"):
            _check_independence(call, plan, results, reference)
    inputs = with_absent(call.inputs)
    for threads in (2, 3):
        with machine(threads), _checking("threads"):
            _compare(f"on {threads} threads, against 1", plan, _run(plan, inputs), results)
    for isa in sorted(set(native().supported_isas) - {native().isa}):
        with machine(1, isa), _checking("instruction sets"):
            _judge(f"with {isa}", reference, _run(replanned := plan_of(call), inputs))
            with machine(2):
                _judge(f"with {isa}", reference, _run(replanned, inputs))
    return True


def check_body_types(call: Call) -> None:
    """Raise a Failure if a body refuses a call that its spec takes, or gives other types."""
    try:
        problem = call.spec.body and call._resolved.disagreement()
    except REFUSALS as error:
        problem = f"the spec takes this call, but not its body: {error}"
    if problem:
        raise Failure("shapes", problem)


class _MismatchError(Exception):
    pass


@contextmanager
def _checking(check: str) -> Iterator[None]:
    """Blame this check for a wrong result, or for a fault reported on data that was accepted."""
    try:
        yield
    except (_MismatchError, DataError) as error:
        raise Failure(check, str(error)) from None


def _poisoned(shape: Any, dtype: Any, byte: int, values: Array | None = None) -> Array:
    array = roomy(shape, dtype)
    _memory(array)[:] = byte
    if values is not None:
        array[...] = values
    return array


def _memory(array: Array) -> Array:
    return array.base  # type: ignore[return-value]


def _bytes(array: Array) -> Array:
    return array.reshape(-1).view(np.uint8).reshape(*array.shape, array.itemsize)


def _run(plan: Plan, inputs: Arrays) -> Arrays:
    return plan.run_into(inputs, _outputs(plan, 0))


def _outputs(plan: Plan, byte: int) -> tuple[Any, ...]:
    """Return poisoned arrays; and None for each whose size is found, which the runtime poisons."""
    return tuple(
        _poisoned(y.shape, y.dtype, byte) if all(type(n) is int for n in y.shape) else None
        for y in plan.output_types().values()
    )


def _check_memory(call: Call, plan: Plan) -> Arrays:
    """Run twice, with different bytes in and around every tensor, and return the results."""
    runs, untouched = [], []
    for byte in (0x5A, 0xC3):
        inputs = [x if x is None else _poisoned(x.shape, x.dtype, byte + 1, x) for x in call.inputs]
        outputs = _outputs(plan, byte)
        before = [x if x is None else _memory(x).copy() for x in inputs]
        operands = with_absent(tuple(inputs))
        native().lib.opreg_poison_scratch(byte + 2, not is_sanitized())
        results = _plan_like(call, plan, operands).run_into(operands, outputs)
        for index, (array, memory) in enumerate(zip(inputs, before, strict=True)):
            if array is not None and (_memory(array) != memory).any():
                raise Failure(
                    "modified inputs", f"the kernel wrote to {input_name(call.spec, index)}"
                )
        runs.append(tuple(result.copy() for result in results))
        fills = (byte + 2 * (output is None) for output in outputs)
        untouched.append(
            [(_bytes(y) == fill).all(-1) for y, fill in zip(results, fills, strict=True)]
        )
        for name, output in zip(plan.output_types(), outputs, strict=True):
            if output is None:
                continue
            _bytes(output)[...] = byte
            if (_memory(output) != byte).any():
                raise Failure(
                    "writes outside the output", f"the kernel wrote beyond the ends of {name}"
                )
    for name, first, second in zip(plan.output_types(), *untouched, strict=True):
        if first.shape == second.shape and (first & second).any():
            place = f"{name}{list(first_place(first & second))}"
            raise Failure("unwritten outputs", f"the kernel never wrote {place}")
    context = "the result depends on what the output or scratch held, or on memory beyond an input"
    if call._resolved.is_pure:
        with _checking("stray reads"):
            _compare(context, plan, *runs)
    return runs[0]


def _compare(context: str, plan: Plan, results: Arrays, expected: Arrays) -> None:
    for name, found, wanted in zip(plan.output_types(), results, expected, strict=True):
        if problem := difference(name, found, wanted):
            raise _MismatchError(f"{context}: {problem}")


def _judge(context: str, reference: Reference, results: Sequence[Array]) -> None:
    if problem := reference.difference(results):
        raise _MismatchError(f"{context}: {problem}")


def _each(lay_out: Callable[[Array], Array], inputs: Arrays) -> Arrays:
    return tuple(array if array is ABSENT else lay_out(array) for array in inputs)


def _check_layouts(call: Call, plan: Plan, results: Arrays, reference: Reference) -> None:
    inputs, names = with_absent(call.inputs), [*LAYOUTS, None]
    if call._resolved.runs_body:
        # Only its ops' kernels meet the strides, and each is checked itself, so one will do.
        names = [names[crc32(repr(call.arguments).encode(), _size(inputs)) % len(names)]]
    for name in filter(None, names):
        awkward = _each(LAYOUTS[name], inputs)
        outputs = _each(LAYOUTS[name], tuple(np.zeros_like(result) for result in results))
        other = _plan_like(call, plan, awkward)
        outputs = other.run(awkward) if plan.resolved.found else other.run_into(awkward, outputs)
        try:
            _compare(f"with {name} arrays, against row-major ones", plan, outputs, results)
        except _MismatchError:
            if not plan.resolved.follows_strides:
                raise
            _judge(
                f"with {name} arrays",
                reference,
                [y.astype(z.dtype) for y, z in zip(outputs, results, strict=True)],
            )
    if None in names:
        _check_broadcast(call, plan, _each(broadcast, inputs), reference.full_range)


def _size(inputs: Arrays) -> int:
    return sum(x.size + x.itemsize for x in inputs if x is not ABSENT)


def _check_broadcast(call: Call, plan: Plan, repeated: Arrays, full_range: bool) -> None:
    dense = _each(np.ndarray.copy, repeated)
    try:
        expected = _run(_plan_like(call, plan, dense), dense)
    except DataError:
        return
    found = _run(_plan_like(call, plan, repeated), repeated)
    context = "with each x as np.broadcast_to(x[:1], x.shape)"
    try:
        _compare(context, plan, found, expected)
    except _MismatchError:
        if not plan.resolved.follows_strides:
            raise
        again = replace(call, inputs=with_none(dense))
        _judge(context, Reference(Itself(again), expected, plan, full_range), found)


def _check_in_place(call: Call, plan: Plan, results: Arrays) -> None:
    spec, inputs = call.spec, [*with_absent(call.inputs)]
    outputs: list[Any] = [None] * len(results)
    pairs = []
    for place, (declared, y) in enumerate(zip(plan.resolved.present, results, strict=True)):
        at = spec.overwrites.get(spec.outputs.index(declared))
        if at is not None and (inputs[at].shape, inputs[at].dtype) == (y.shape, y.dtype):
            inputs[at] = outputs[place] = inputs[at].copy()
            pairs.append(f"{input_name(spec, at)} as {declared.name}")
    if pairs:
        found = plan.run_into(tuple(inputs), tuple(outputs))
        _compare(f"with {' and '.join(pairs)}", plan, found, results)


def _check_independence(call: Call, plan: Plan, results: Arrays, reference: Reference) -> None:
    """Drop the first cell along every independent axis: the rest of the result must not change."""

    def rest(array: Any, cuts: Cuts) -> Any:
        cut = [int(axis in cuts and n > 1) for axis, n in enumerate(array.shape if cuts else ())]
        return array[tuple(slice(start, None) for start in cut)] if cuts else array

    input_cuts, output_cuts = independent_axes(plan.resolved)
    if output_cuts[0] and all(result.size for result in results):
        inputs = _each(np.ndarray.copy, tuple(map(rest, with_absent(call.inputs), input_cuts)))
        try:
            pieces = _run(make_plan(call.spec, inputs, arguments_for_pieces(plan.resolved)), inputs)
        except REFUSALS as error:
            raise _MismatchError(f"a piece of the call is refused: {error}") from None
        patched = [result.copy() for result in results]
        for place, piece in zip(map(rest, patched, output_cuts), pieces, strict=True):
            if place.shape != piece.shape:
                raise _MismatchError(
                    "a piece of the call gives another shape than that piece of its result"
                )
            place[...] = piece
        _judge("on a piece of the call, against the whole", reference, patched)
