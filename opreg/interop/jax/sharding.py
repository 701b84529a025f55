"""Keeps arrays where they are: each device does its own piece, along the independent axes."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import compress
from typing import Any

import jax
from jax.sharding import NamedSharding

from opreg.errors import OpError
from opreg.interop.forms import Form, form_of
from opreg.shapes.tensor_type import Tensor
from opreg.spec.independence import Cuts, arguments_for_pieces, independent_axes
from opreg.spec.resolution import Resolved

_P: Any = jax.P
_reshard: Any = jax.reshard


def explicit_mesh(operands: Sequence[Any]) -> Any:
    """Return the mesh, if the operands' types say how they lie on one."""
    meshes = (jax.typeof(x).sharding.mesh for x in operands)
    return next((mesh for mesh in meshes if mesh.explicit_axes), None)


def shared_mesh(arrays: Sequence[Any]) -> Any:
    """Return the mesh of an array that lies on several devices."""
    named = (s for x in arrays if isinstance(s := getattr(x, "sharding", None), NamedSharding))
    return next((s.mesh for s in named if s.mesh.size > 1), None)


def home_of(arrays: Sequence[Any]) -> Any:
    """Return where a result that was made on the host belongs, or None for anywhere."""
    if mesh := shared_mesh(arrays):
        return NamedSharding(mesh, _P())
    placed = (x for x in arrays if getattr(x, "committed", False) and len(x.devices()) == 1)
    return next((device for x in placed for device in x.devices()), None)


def across(
    mesh: Any, bind: Callable[..., Any], form: Form, resolved: Resolved, operands: Sequence[Any]
) -> Sequence[Any]:
    """Return the outputs. An input is first gathered along each axis that cannot be cut."""
    input_cuts, output_cuts = independent_axes(resolved)
    cuts = [*compress(input_cuts, form.present), *[{}] * len(form.traced)]
    # The mesh's axes that each independent one is cut along.
    names: dict[int | None, Any] = {}
    for x, own in zip(operands, cuts, strict=True) if resolved.is_pure else ():
        lies = getattr(jax.typeof(x) if isinstance(x, jax.core.Tracer) else x, "sharding", None)
        for axis, name in enumerate(getattr(lies, "spec", ())):
            taken = {part for other in names.values() for part in _parts(other)}
            if name and axis in own and taken.isdisjoint(_parts(name)):
                names.setdefault(own[axis], name)
    if (arguments := arguments_for_pieces(resolved)) != resolved.scope.given:
        arguments |= dict.fromkeys(form.traced)
        form = form_of(form.spec, form.vocabulary, arguments, form.present, form.traced)
    counts = {label: math.prod(map(mesh.shape.get, _parts(name))) for label, name in names.items()}
    if not _takes_pieces(form, resolved, [*compress(input_cuts, form.present)], counts):
        names = {}
    given, made = (
        tuple(_P(*(names.get(own.get(k)) for k in range(len(x.shape)))) for x, own in pairs)
        for pairs in (
            zip(operands, cuts, strict=True),
            zip(resolved.named.values(), output_cuts, strict=True),
        )
    )
    return [*_mapped(mesh, bind, form, given, made)(*operands)]


def _takes_pieces(form: Form, resolved: Resolved, cuts: Sequence[Cuts], counts: Any) -> bool:
    """A gradient may check the shape of an input that it never reads, and so has no cuts for."""
    pieces = [
        Tensor(tuple(n // counts.get(own.get(k), 1) for k, n in enumerate(x.shape)), x.dtype)
        for x, own in zip(filter(None, resolved.inputs), cuts, strict=True)
    ]
    with suppress(OpError):
        return form.resolve(pieces).is_pure
    return False


def spread_like(y: Any, arrays: Sequence[Any]) -> Any:
    """Return a result that every device has whole, cut as an operand of its shape is."""
    cut = (x for x in arrays if shared_mesh([x]) and not x.sharding.is_fully_replicated)
    like = next((x.sharding for x in cut if x.shape == y.shape), None)
    return jax.device_put(y, like) if like and y.sharding.is_fully_replicated else y


def _parts(name: Any) -> tuple[Any, ...]:
    return name if isinstance(name, tuple) else (name,)


@lru_cache(maxsize=1024)
def _mapped(mesh: Any, bind: Callable[..., Any], form: Form, given: Any, made: Any) -> Any:
    # None at all stands for every one.
    free = frozenset(mesh.axis_names if mesh.manual_axes else ()) - {*mesh.manual_axes}
    each = jax.shard_map(
        partial(bind, form), mesh=mesh, in_specs=given, out_specs=[*made], axis_names=free
    )

    def call(*operands: Any) -> Any:
        if mesh.explicit_axes:
            operands = _reshard(operands, tuple(NamedSharding(mesh, spec) for spec in given))
        return each(*operands)

    return jax.jit(call)


def varying_alike(operands: Sequence[Any]) -> list[Any]:
    """Under `shard_map`, have all vary over the same axes, as JAX's own primitives do.

    That is what sums the gradient of an operand that every device shares.
    """
    own = [jax.typeof(x).manual_axis_type.varying for x in operands]
    every = frozenset().union(*own)
    pairs = zip(operands, own, strict=True)
    return [
        x if axes == every else jax.lax.pcast(x, (*every - axes,), to="varying")
        for x, axes in pairs
    ]


def types_beside(operands: Sequence[Any], outputs: Iterable[Any]) -> list[Any]:
    """Return JAX's type for each output, which is whole on each device that has the operands."""
    like = max(operands, key=lambda x: not x.sharding.mesh.empty, default=jax.typeof(0.0))
    return [
        like.update(
            shape=y.shape,
            dtype=jax.dtypes.canonicalize_dtype(y.dtype),
            weak_type=False,
            sharding=like.sharding.update(spec=_P(*[None] * len(y.shape))),
        )
        for y in outputs
    ]
