"""The two primitives through which JAX transforms every op: a call, and a call's tangents."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from opreg.dtypes import Array, DType, as_dtype, is_float
from opreg.errors import ShapeError
from opreg.interop.bridge import Bridged
from opreg.interop.forms import Form
from opreg.interop.jax import running, sharding
from opreg.interop.library import Library, outputs_kept, saved_among
from opreg.shapes.tensor_type import Tensor
from opreg.spec.operands import refuse_device
from opreg.spec.registry import Registry, chosen
from opreg.spec.resolution import Resolved
from opreg.spec.vocabulary import Vocabulary

_call: Any = Primitive("opreg")
# It stands for a call of the tangent form, which is not traced unless it is needed: reverse mode
# only transposes it, and that takes no more than the op's own rule.
_tangent: Any = Primitive("opreg_tangent")
_call.multiple_results = _tangent.multiple_results = True


def op(name: str, *, registry: Registry | None = None) -> Callable[..., Any]:
    """Return the op as a function that works under all of JAX's transformations.

    >>> jax.grad(op("reduce_norm2"))(jax.numpy.array([0.0, -2.0]))
    Array([ 0., -1.], dtype=float32)
    """
    spec = chosen(registry)[name]
    return Bridged(partial(_JAX.call, spec, Vocabulary.of(registry)), spec, op, registry)


class _Jax(Library):
    def apply(self, form: Form, operands: Sequence[Any]) -> Sequence[Any]:
        is_known = not any(isinstance(x, jax.core.Tracer) for x in operands)
        # An impure call may be part of a jitted one, whatever its operands are.
        if is_known and (resolved := self.resolve(form, operands)).is_pure:
            return _at_once(form, resolved, operands)
        if mesh := sharding.explicit_mesh(operands):
            return sharding.across(mesh, _bind, form, self.resolve(form, operands), operands)
        return _bind(form, *operands)

    def resolve(self, form: Form, operands: Sequence[Any]) -> Resolved:
        return form.resolve(running.widened(form, [*map(self.type_of, operands)]))

    def type_of(self, x: Any) -> Tensor:
        described = super().type_of(x if hasattr(x, "shape") else jax.typeof(x))
        if any(map(jax.export.is_symbolic_dim, described.shape)):
            raise ShapeError("a kernel is planned for its sizes, so none can be symbolic in JAX")
        return described

    def stand_in(self, x: Any) -> DType | int | float | None:
        if not isinstance(x, jax.Array):
            return None
        # A callback would fetch the data from any device, so a traced call goes by the default one.
        is_traced = isinstance(x, jax.core.Tracer)
        for device in [jax.default_device.value] if is_traced else x.devices():
            if (platform := getattr(device, "platform", device) or jax.default_backend()) != "cpu":
                refuse_device(platform)
        dtype = as_dtype(x.dtype)
        # This is what JAX makes of a Python number.
        is_number = not x.ndim and jax.typeof(x).weak_type
        return (1.0 if is_float(dtype) else 1) if is_number else dtype

    def convert(self, x: Any, array: Array) -> Any:
        if isinstance(x, jax.Array):
            return x.astype(jax.dtypes.canonicalize_dtype(array.dtype))
        return jnp.asarray(array)


_JAX = _Jax()


def _bind(form: Form, *operands: Any) -> Sequence[Any]:
    outputs: Sequence[Any] = _call.bind(*sharding.varying_alike(operands), form=form)
    return outputs


def _at_once(form: Form, resolved: Resolved, operands: Sequence[Any]) -> Sequence[Any]:
    if not resolved.found and (mesh := sharding.shared_mesh(operands)):
        outputs = sharding.across(mesh, _bind, form, resolved, operands)
        return (
            outputs if mesh.explicit_axes else [sharding.spread_like(y, operands) for y in outputs]
        )
    arrays = running.in_jax_dtypes(form, resolved, operands).run(operands)
    home = sharding.home_of(operands)
    return [jax.device_put(y, home) for y in arrays]


def _types(*operands: Any, form: Form) -> Any:
    resolved = _JAX.resolve(form, operands)
    if resolved.found:
        raise ShapeError(
            f"{form.spec.name}: the size of an output depends on the data, and JAX must know every"
            " size to trace a call; call it outside jit and vmap"
        )
    # This traces a body, whose faults are so raised now and not when it is compiled.
    effects = set() if resolved.is_pure else running.effects()
    return sharding.types_beside(operands, resolved.named.values()), effects


def _lowered(context: Any, *operands: Any, form: Form) -> Any:
    resolved = _JAX.resolve(form, context.avals_in)
    run = partial(running.compiled, form, resolved, context.avals_out)
    return mlir.lower_fun(run, multiple_results=True)(context, *operands)


def _forward(operands: Any, tangents: Any, *, form: Form) -> Any:
    outputs = _call.bind(*operands, form=form)
    given = [
        None if type(t) is ad.Zero or jax.typeof(t).dtype == jax.float0 else t for t in tangents
    ]
    results: list[Any] = [ad.Zero(jax.typeof(y).to_tangent_aval()) for y in outputs]
    if all(tangent is None for tangent in given):
        return outputs, results
    derived, tensors, moved = _JAX.tangent_call(form, operands, outputs, given)
    if derived:
        types = tuple(result.aval for result in compress(results, moved))
        marks = tuple(tangent is not None for tangent in given)
        tensors = sharding.varying_alike(tensors)
        found = iter(_tangent.bind(*tensors, form=derived, of=form, marks=marks, types=types))
        # A saved output's zeros are real ones, so that whatever differentiates by it is refused.
        saved = saved_among(_JAX.resolve(form, operands))
        for at, y in enumerate(outputs):
            if moved[at] or (saved[at] and is_float(y.dtype)):
                results[at] = next(found) if moved[at] else jnp.zeros_like(y)
    return outputs, results


def _backward(seeds: Any, *tensors: Any, form: Form, of: Form, marks: Any, types: Any) -> Any:
    cut = len(tensors) - len(of.traced)
    operands = [*tensors[: of.count], *tensors[cut:]]
    resolved, left, each = _JAX.resolve(of, operands), iter(tensors[of.count :]), iter(seeds)
    outputs = [next(left) if is_kept else None for is_kept in outputs_kept(resolved)]
    moved = form.steps[-1][-1]
    given = [_unless_zero(next(each)) if is_moved else None for is_moved in moved]
    linear = map(ad.is_undefined_primal, left)
    wanted = [mark and next(linear) for mark in marks]
    found = compress(_JAX.gradients(of, operands, outputs, given, wanted), marks)
    return [*[None] * (cut - sum(marks)), *found, *[None] * len(of.traced)]


def _transposed(seeds: Any, *operands: Any, form: Form) -> Any:
    """JAX asks this only of a call that is linear, such as a batch of tangents."""
    wanted = [*map(ad.is_undefined_primal, operands)]
    pairs = zip(operands, wanted, strict=True)
    tensors = [ad.zeros_like_aval(x.aval) if mark else x for x, mark in pairs]
    outputs = _JAX.apply(form, tensors)
    return _JAX.gradients(form, tensors, outputs, [*map(_unless_zero, seeds)], wanted)


def _unless_zero(seed: Any) -> Any:
    return None if type(seed) is ad.Zero else seed


def _batched(operands: Any, axes: Any, *, form: Form, **_: Any) -> Any:
    marks = [axis is not None for axis in axes]
    tensors = [
        x if k is None else jnp.moveaxis(x, k, 0) for x, k in zip(operands, axes, strict=True)
    ]

    def one(items: Sequence[Any]) -> Sequence[Any]:
        left = iter(items)
        pairs = zip(tensors, marks, strict=True)
        return _JAX.apply(form, [next(left) if mark else x for x, mark in pairs])

    derived = _JAX.batched(form, tensors, marks)
    outputs = (
        _JAX.apply(derived, tensors) if derived else jax.lax.map(one, [*compress(tensors, marks)])
    )
    return outputs, [0] * len(outputs)


def _expanded(*operands: Any, form: Form, **_: Any) -> Sequence[Any]:
    return _JAX.apply(form, operands)


_call.def_impl(lambda *operands, form: _at_once(form, _JAX.resolve(form, operands), operands))
_call.def_effectful_abstract_eval(_types)
mlir.register_lowering(_call, _lowered)
ad.primitive_jvps[_call] = _forward
ad.primitive_transposes[_call] = _transposed
batching.primitive_batchers[_call] = _batched

_tangent.def_impl(_expanded)
_tangent.def_abstract_eval(lambda *operands, types, **_: sharding.types_beside(operands, types))
mlir.register_lowering(_tangent, mlir.lower_fun(_expanded, multiple_results=True))
ad.primitive_jvps[_tangent] = lambda operands, tangents, form, **_: _forward(
    operands, tangents, form=form
)
ad.primitive_transposes[_tangent] = _backward
batching.primitive_batchers[_tangent] = _batched
