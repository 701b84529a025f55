"""Applies an op to each block, along the axes that its spec says are independent."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from operator import getitem
from typing import Any
from uuid import uuid4

import dask.array
import numpy as np

from opreg.dtypes import DType, as_dtype
from opreg.errors import ArgumentError, ShapeError, about
from opreg.interop.bridge import Bridged, as_theirs
from opreg.interop.dask.shipping import Shipped, Task
from opreg.interop.dask.totals import across_chunks, reduces
from opreg.program.rules import RuleTracer, narrow_dtype
from opreg.spec.binding import bind, by_parameters, input_name
from opreg.spec.independence import Cuts, arguments_for_pieces, independent_axes
from opreg.spec.inference import resolve_call
from opreg.spec.model import OpSpec
from opreg.spec.operands import as_array
from opreg.spec.registry import Registry, chosen
from opreg.spec.resolution import REFUSALS, Resolved
from opreg.spec.tracer import Tracer
from opreg.spec.traits import REDUCTIONS
from opreg.spec.vocabulary import Vocabulary

arrays: Any = dask.array


def op(name: str, *, registry: Registry | None = None) -> Callable[..., Any]:
    """Return the op as a function that gives lazy arrays.

    >>> y = op("reduce_sum")(dask.array.ones((4, 6), chunks=2), axes=1)
    >>> y.chunks, y.compute()
    (((2, 2),), array([6., 6., 6., 6.]))
    """
    spec = chosen(registry)[name]
    return Bridged(partial(_Dask(Vocabulary.of(registry)).apply, spec), spec, op, registry)


def _dtype_of(x: Any) -> DType | None:
    if not isinstance(x, arrays.Array):
        return None
    if any(map(math.isnan, x.shape)):
        raise ShapeError("its sizes are not known; call its compute_chunk_sizes() first")
    # An empty block, which shows a mask or a device.
    return as_dtype(as_array(x._meta).dtype)


class _Dask(Tracer):
    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary)
        self._shipped: dict[OpSpec, Shipped] = {}

    def outputs_of(self, spec: OpSpec, /, *values: Any, **named: Any) -> Sequence[Any]:
        with about(spec.name):
            given, arguments = bind(spec, *by_parameters(spec, values, named))
        whole = partial(arrays.from_array, chunks=-1)
        inputs = as_theirs(spec, given, _dtype_of, lambda _, array: whole(array))
        resolved = resolve_call(spec, inputs, arguments)
        with about(spec.name):
            input_cuts, output_cuts = independent_axes(resolved)
        pairs = ((x, cuts) for x, cuts in zip(inputs, input_cuts, strict=True) if x is not None)
        if any(n > 1 and k not in cuts for x, cuts in pairs for k, n in enumerate(x.numblocks)):
            with suppress(*REFUSALS):
                if outputs := self._without_joining(resolved, inputs):
                    return outputs
        if spec not in self._shipped:
            self._shipped[spec] = Shipped(spec, self.vocabulary)
        return _by_blocks(self._shipped[spec], resolved, inputs, input_cuts, output_cuts)

    def _without_joining(self, resolved: Resolved, inputs: Sequence[Any]) -> Sequence[Any] | None:
        """Return the outputs of a reduction, or of what a formula or a body makes of some."""
        spec, traits = resolved.spec, resolved.spec.traits
        if (
            resolved.found
            or resolved.kernel is not spec.kernel
            or not all(x.size for x in inputs if x is not None)
        ):
            return None
        if traits.computes in REDUCTIONS:
            return [across_chunks(self, resolved, inputs[0])]
        if traits.formula:
            tracer, (y,) = (
                RuleTracer(self, resolved, narrow_dtype(resolved)),
                resolved.named.values(),
            )
            result = tracer.evaluate(traits.formula, inputs)
            return None if result is None else [tracer.tensor_of(result, y.dtype)]
        if resolved.can_inline and reduces(resolved):
            values = resolved.trace.replay(inputs, lambda step, operands: step.on(self, operands))
            return [values[at] for at in resolved.trace.results]
        return None


def _by_blocks(
    shipped: Shipped,
    resolved: Resolved,
    inputs: Sequence[Any],
    input_axes: Sequence[Cuts],
    output_axes: Sequence[Cuts],
) -> list[Any]:
    spec = resolved.spec
    shared = [f"shared {label}" for label in sorted(output_axes[0].values())]
    operands: list[Any] = []
    for index, (x, axes) in enumerate(zip(inputs, input_axes, strict=True)):
        if x is None:
            operands += [None, None]
            continue
        if not shared and x.npartitions > 1:
            hint = (
                ""
                if spec.independent or spec.body or spec.dynamic
                else ", or declare `independent` axes in the spec"
            )
            raise ArgumentError(
                f"{spec.name}: this call is independent along no axis, so it cannot be split, but"
                f" {input_name(spec, index)} has {x.npartitions} chunks; if it fits in one worker's"
                f" memory, rechunk(-1) it{hint}"
            )
        # Dask takes an axis of length 0 or 1 to be one block, though a filter can leave it more.
        whole = x.rechunk({k: -1 for k, size in enumerate(x.shape) if k not in axes or size < 2})
        operands += [whole, _labels(x.ndim, axes, f"input {index}")]
    # Each block of this is a tuple of the outputs' blocks.
    results = arrays.blockwise(
        Task(shipped, arguments_for_pieces(resolved)),
        shared,
        *operands,
        concatenate=True,
        token=spec.name,
        # Dask computes once whatever has one name.
        name=None if resolved.is_pure else f"{spec.name}-{uuid4().hex}",
        meta=np.empty((0,) * len(shared), object),
    )
    outputs = []
    for index, (y, axes) in enumerate(zip(resolved.named.values(), output_axes, strict=True)):
        labels = _labels(y.rank, axes, "output")
        new = {
            label: size if isinstance(size, int) else math.nan
            for label, size in zip(labels, y.shape, strict=True)
            if label not in shared
        }
        meta = np.empty((0,) * y.rank, y.dtype)
        outputs.append(
            arrays.blockwise(getitem, labels, results, shared, index, None, new_axes=new, meta=meta)
        )
    return outputs


def _labels(rank: int, axes: dict[int, int], owner: str) -> list[str]:
    return [f"shared {axes[axis]}" if axis in axes else f"{owner} {axis}" for axis in range(rank)]
