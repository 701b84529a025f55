"""Any op as a function of JAX arrays. It needs the `jax` extra."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from opreg.backends.key import arguments_key, with_absent
from opreg.dtypes import Array, DType, as_dtype, is_float
from opreg.errors import ShapeError, needing_extra
from opreg.interop.bridge import Bridged, as_theirs, bind_call
from opreg.program.backward import gradient_dtypes, gradients_by
from opreg.program.planner import plan_for, run_call
from opreg.spec.binding import Arguments
from opreg.spec.inference import resolve_call
from opreg.spec.model import OpSpec
from opreg.spec.operands import refuse_device
from opreg.spec.registry import Registry, chosen
from opreg.spec.tracer import Tracer
from opreg.spec.vocabulary import Vocabulary

with needing_extra("jax"):
    import jax
    from jax.experimental import io_callback

__all__ = ["op"]


def op(name: str, *, registry: Registry | None = None) -> Callable[..., Any]:
    """Return the op as a function that works under `jit`, `grad`, `vmap` and `eval_shape`.

    >>> jax.grad(op("reduce_norm2"))(jax.numpy.array([0.0, -2.0]))
    Array([ 0., -1.], dtype=float32)
    """
    spec = chosen(registry)[name]
    return Bridged(partial(_Jax(Vocabulary.of(registry)).apply, spec), spec, op, registry)


class _Jax(Tracer):
    """Applies an op, and the one that makes its gradients."""

    def outputs_of(self, spec: OpSpec, /, *values: Any, **named: Any) -> Any:
        given, arguments = bind_call(spec, values, named)
        inputs = as_theirs(spec, given, _stand_in, _convert)
        if (outputs := _at_once(spec, arguments, inputs)) is not None:
            return outputs
        traced = _traceable(self.vocabulary, spec, (*arguments.items(),), arguments_key(arguments))
        return traced(*inputs)


def _at_once(spec: OpSpec, arguments: Arguments, inputs: Sequence[Any]) -> tuple[Any, ...] | None:
    """Return the outputs, unless an input is traced or the call may be part of a jitted one."""
    if any(isinstance(x, jax.core.Tracer) for x in inputs):
        return None
    operands = with_absent(x if x is None else np.asarray(x) for x in inputs)
    plan = plan_for(spec, operands, arguments)
    # While a function is being jitted, even what has no inputs is traced.
    if not plan.resolved.is_pure and isinstance(jax.numpy.zeros(()), jax.core.Tracer):
        return None
    return tuple(map(jax.device_put, plan.run(operands)))


def _stand_in(x: Any) -> DType | int | float | None:
    if not isinstance(x, jax.Array):
        return None
    # A callback would fetch the data from any device, so a traced call goes by the default one.
    devices = (
        [jax.config.values["jax_default_device"]] if isinstance(x, jax.core.Tracer) else x.devices()
    )
    for device in devices:
        if (platform := getattr(device, "platform", device) or jax.default_backend()) != "cpu":
            refuse_device(platform)
    dtype = as_dtype(x.dtype)
    # This is what JAX makes of a Python number.
    is_number = not x.ndim and jax.typeof(x).weak_type
    return (1.0 if is_float(dtype) else 1) if is_number else dtype


def _convert(x: Any, array: Array) -> Any:
    if isinstance(x, jax.Array):
        return x.astype(jax.dtypes.canonicalize_dtype(array.dtype))
    return jax.numpy.asarray(array)


@lru_cache(maxsize=1024)
def _traceable(vocabulary: Vocabulary, spec: OpSpec, items: Any, key: bytes) -> Any:
    """JAX compiles a callback once for each object, so it is kept. `key` tells 0.0 from -0.0."""
    arguments = dict(items)

    @jax.jit
    def call_back(*inputs: Any) -> Any:
        resolved = resolve_call(spec, inputs, arguments)
        # This traces a body, whose faults are so raised now and not from inside the callback.
        is_pure, outputs = resolved.is_pure, resolved.named.values()
        if resolved.found:
            raise ShapeError(
                f"{spec.name}: the size of an output depends on the data, and JAX must know every"
                " size to trace a call; call it outside jit and vmap"
            )
        narrowed = jax.dtypes.canonicalize_dtype
        types = tuple(jax.ShapeDtypeStruct(y.shape, narrowed(y.dtype)) for y in outputs)  # type: ignore[no-untyped-call]
        callback = partial(_run_as, [y.dtype for y in types], spec, arguments)
        if not is_pure:
            return io_callback(callback, types, *inputs)
        return jax.pure_callback(callback, types, *inputs, vmap_method="sequential")

    def run(*inputs: Any) -> Any:
        return _at_once(spec, arguments, inputs) or call_back(*inputs)

    def forward(*primals: Any) -> Any:
        inputs = [x and jax.numpy.asarray(x.value) for x in primals]
        outputs = differentiable(*inputs)
        wanted = (x and x.perturbed and is_float(x.value.dtype) for x in primals)
        # What is kept must be arrays, or else structure: a pytree with no leaves.
        return outputs, (inputs, outputs, [() if mark else None for mark in wanted])

    def backward(kept: Any, gradients: Sequence[Any]) -> Any:
        inputs, outputs, marks = jax.tree.map(jax.numpy.asarray, kept)
        seeds = [None if type(g) is jax.custom_derivatives.SymbolicZero else g for g in gradients]
        types = [None if x is None else x.dtype for x in inputs]
        dtypes = gradient_dtypes(types, [mark is not None for mark in marks])
        resolved = resolve_call(spec, inputs, arguments)
        return gradients_by(_Jax(vocabulary), resolved, dtypes, inputs, outputs, seeds)

    differentiable = jax.custom_vjp(run)
    differentiable.defvjp(forward, backward, symbolic_zeros=True)
    return differentiable


def _run_as(dtypes: Sequence[Any], spec: OpSpec, arguments: Arguments, *inputs: Any) -> Any:
    outputs = zip(run_call(spec, inputs, arguments), dtypes, strict=True)
    return tuple(y.astype(dtype, copy=False) for y, dtype in outputs)
