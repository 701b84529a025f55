"""Holds a spec's traits against its kernel. A false one is far off, so the bound is loose."""

from collections.abc import Container, Iterator
from functools import partial
from typing import Any

import numpy as np

from opreg.backends.key import with_absent
from opreg.backends.python import python_operands
from opreg.dtypes import Array
from opreg.errors import DataError, OpError
from opreg.graph import Graph
from opreg.spec.binding import input_at
from opreg.spec.registry import Registry
from opreg.spec.resolution import Resolved
from opreg.spec.traits import REDUCTIONS
from opreg.testing.call import Call
from opreg.testing.compare import Failure, difference
from opreg.testing.floats import coarsest, limits, peak
from opreg.testing.kernel_checks import plan_of


def check_traits(call: Call, registry: Registry | None) -> bool:
    """Raise a Failure if what they imply is not what the kernel gives."""
    plan = plan_of(call)
    (y,), (name,) = plan.run(with_absent(call.inputs)), plan.output_types()
    allowed = max(1e-4, 8 * limits(coarsest([y.dtype])).eps) * peak(y)
    try:
        for source, claimed in _claims(call, y, registry):
            wrong = ~np.isclose(claimed.astype(float), y.astype(float), 0, allowed, equal_nan=True)
            if problem := difference(name, claimed, y, wrong):
                raise Failure("traits", f"{source}, against the kernel: {problem}")
    except (Failure, DataError):
        raise
    except (OpError, TypeError, ValueError) as error:
        raise Failure("traits", str(error)) from error
    return True


def _claims(call: Call, y: Array, registry: Registry | None) -> Iterator[tuple[str, Array]]:
    traits, resolved = call.spec.traits, call._resolved
    # NumPy leaves it open what a negative float becomes as an unsigned integer.
    if traits.computes and not (traits.computes == "astype" and y.dtype.kind == "u"):
        operands: list[Any] = python_operands(resolved, with_absent(call.inputs))
        if traits.computes in REDUCTIONS:
            operands = [operands[0], resolved.scope["axes"]]
        operands += [y.dtype] * (traits.computes == "astype")
        operands += [y.shape] * (traits.computes == "broadcast_to")
        function = getattr(np, traits.computes, partial(_softmax, resolved))
        with np.errstate(all="ignore"):
            yield f"numpy.{traits.computes}", np.reshape(function(*operands), y.shape)
    if traits.multiplies and (product := resolved.scope.evaluate(traits.multiplies)):
        *turned, factor = product
        left, right = (x.mT if flag else x for x, flag in zip(call.inputs, turned, strict=True))
        yield "numpy.matmul", np.reshape(left @ right * np.array(factor, y.dtype), y.shape)
    places = range(len(call.inputs))
    feeds = [[at for at in places if input_at(call.spec, at).name != n] for n in traits.prepared]
    for fed in feeds or [[0]]:
        for data_format in ("NCHW", "NHWC"):
            yield "an optimised graph", _in_a_graph(call, fed, data_format, registry)


def _softmax(resolved: Resolved, x: Array) -> Any:
    powers = np.exp(x - x.max(axis := resolved.scope["axis"], keepdims=True, initial=-np.inf))
    return powers / powers.sum(axis, keepdims=True)


def _in_a_graph(
    call: Call, fed: Container[int], data_format: str, registry: Registry | None
) -> Array:
    """Put the call after a layer that changes nothing, where every pass will take an interest."""
    graph, inputs, feeds = Graph(registry=registry), list(call.inputs), {}
    ops = graph._assembly.ops
    for at, x in enumerate(call.inputs):
        if x is not None and at in fed:
            feeds[f"x{at}"], node = x, graph.placeholder(f"x{at}", x.shape, x.dtype)
            if 2 <= x.ndim <= 5 and x.dtype in ("float32", "float64"):
                same = np.eye(x.shape[1 if data_format == "NCHW" else -1], dtype=x.dtype)
                w = same.reshape(*same.shape, *[1] * (x.ndim - 2))
                inputs[at] = (
                    ops.matmul(node, w)
                    if x.ndim == 2
                    else ops.conv(node, w, data_format=data_format)
                )
            else:
                inputs[at] = ops.where(True, node, node)
    (y,) = graph._assembly.add(call.spec, inputs, call.arguments)
    return graph.run(feeds, graph.output("y", ops.where(True, y, y)))["y"]
