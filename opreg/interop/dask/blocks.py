"""Applies an op to each block, along the axes that its spec says are independent."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import getitem
from typing import Any
from uuid import uuid4

import dask.array
import numpy as np

from opreg.backends.cpu.native import on_one_thread
from opreg.dtypes import DType, as_dtype
from opreg.errors import ArgumentError, ShapeError, about
from opreg.interop.bridge import Bridged, as_theirs, bind_call
from opreg.interop.dask.shipping import Shipped
from opreg.program.planner import run_call
from opreg.spec.binding import Arguments, input_name
from opreg.spec.independence import arguments_for_pieces, independent_axes
from opreg.spec.inference import resolve_call
from opreg.spec.operands import as_array
from opreg.spec.registry import Registry, chosen

arrays: Any = dask.array


def op(name: str, *, registry: Registry | None = None) -> Callable[..., Any]:
    """Return the op as a function that gives lazy arrays.

    >>> y = op("reduce_sum")(dask.array.ones((4, 6), chunks=2), axes=1)
    >>> y.chunks, y.compute()
    (((2, 2),), array([6., 6., 6., 6.]))
    """
    shipped = Shipped(chosen(registry)[name])
    return Bridged(partial(_call, shipped), shipped.spec, op, registry)


def _dtype_of(x: Any) -> DType | None:
    if not isinstance(x, arrays.Array):
        return None
    if any(map(math.isnan, x.shape)):
        raise ShapeError("its sizes are not known; call its compute_chunk_sizes() first")
    # An empty block, which shows a mask or a device.
    return as_dtype(as_array(x._meta).dtype)


def _call(shipped: Shipped, /, *values: Any, **named: Any) -> Any:
    spec = shipped.spec
    given, arguments = bind_call(spec, values, named)
    inputs = as_theirs(spec, given, _dtype_of, lambda _, array: arrays.from_array(array, chunks=-1))
    resolved = resolve_call(spec, inputs, arguments)
    with about(spec.name):
        input_axes, output_axes = independent_axes(resolved)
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
        _Task(shipped, arguments_for_pieces(resolved)),
        shared,
        *operands,
        concatenate=True,
        token=spec.name,
        # Dask computes once whatever has one name.
        name=None if resolved.is_pure else f"{spec.name}-{uuid4().hex}",
        meta=np.empty((0,) * len(shared), object),
    )
    outputs = []
    for index, (y, axes) in enumerate(
        zip([*resolved.named.values()][spec.shown], output_axes, strict=False)
    ):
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
    return tuple(outputs) if spec.gives_tuple else outputs[0]


def _labels(rank: int, axes: dict[int, int], owner: str) -> list[str]:
    return [f"shared {axes[axis]}" if axis in axes else f"{owner} {axis}" for axis in range(rank)]


@dataclass(frozen=True)
class _Task:
    shipped: Shipped
    arguments: Arguments

    def __call__(self, *blocks: Any) -> Sequence[Any]:
        operands = [x if x is None else as_array(x) for x in blocks]
        # Dask already runs a task for each core.
        with on_one_thread():
            return run_call(self.shipped.spec, operands, self.arguments)
