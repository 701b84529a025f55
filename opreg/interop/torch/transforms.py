"""An overload's kernels for autograd in both modes, `vmap` and autocast.

They are in the dispatcher, as those of PyTorch's own ops are, and so compose as those do.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import compress
from operator import or_
from typing import TYPE_CHECKING, Any

import torch
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad

from opreg.dtypes import BY_NAME
from opreg.errors import OpError
from opreg.interop.forms import Form, form_of
from opreg.interop.library import outputs_kept
from opreg.interop.torch import schema
from opreg.interop.torch.tensors import dtype_of, torch_dtype
from opreg.program.backward import inputs_read
from opreg.shapes.symbolic import mapped
from opreg.shapes.tensor_type import Tensor
from opreg.spec.resolution import Resolved

if TYPE_CHECKING:
    from opreg.interop.torch.overload import Overload

_C: Any = torch._C
_dual: Any = forward_ad


def _keys(*names: str) -> Any:
    return reduce(or_, (_C.DispatchKeySet(getattr(_C.DispatchKey, name)) for name in names))


_AUTOCAST, _BATCHED = _keys("AutocastCPU"), _keys("FuncTorchBatched")
_PLAIN_TYPES = torch.Tensor, torch.nn.Parameter
_PLAIN_TENSOR = _keys("CPU", "ADInplaceOrView", "AutogradCPU", "AutocastCPU")
_PLAIN_THREAD = _keys("BackendSelect", "ADInplaceOrView")


def is_plain(operands: Sequence[Any]) -> bool:
    """Return whether nothing but autograd has a say in a call: no mode, subclass or transform."""
    for x in operands:
        if type(x) not in _PLAIN_TYPES or _C._dispatch_keys(x) != _PLAIN_TENSOR:
            return False
    return (
        _C._dispatch_tls_local_include_set() == _PLAIN_THREAD
        and not _C._is_torch_function_mode_enabled()
        and not torch.is_autocast_enabled("cpu")
        and not _C._autograd._profiler_enabled()
    )


def differentiable(overload: Overload, keys: Any, text: str, operands: Any, sizes: Any) -> Any:
    """Run the kernels that come after autograd's."""

    def run(tensors: Sequence[Any]) -> Any:
        with _C._AutoDispatchBelowAutograd():
            below = keys & _C._after_autograd_keyset
            return overload.operator.redispatch(below, text, tensors, sizes)

    return recorded(overload, overload.form(text, sizes), run, operands)


def recorded(overload: Overload, form: Form, run: Any, operands: Sequence[Any]) -> Sequence[Any]:
    """Return what `run` gives, recorded for autograd if any operand needs that."""
    has_tangent = _dual._current_level >= 0 and any(
        _dual.unpack_dual(x).tangent is not None for x in operands
    )
    is_recording = torch.is_grad_enabled()
    if not (has_tangent or (is_recording and _C._any_requires_grad(*operands))):
        return run(operands)  # type: ignore[no-any-return]
    with enable_single_level_autograd_function():
        return [*Opreg.apply((overload, form, run, is_recording, has_tangent), *operands)]  # type: ignore[attr-defined]


class Opreg(torch.autograd.function._SingleLevelFunction):
    """One call, at one level of `torch.func`."""

    @staticmethod
    def forward(ctx: Any, call: Any, *operands: Any) -> Any:
        """Keep only the tensors that a rule reads, so that the others may be changed or freed."""
        overload, form, run, is_recording, has_tangent = call
        # Autograd has turned these off, but the levels below this one need them.
        with torch.set_grad_enabled(is_recording), _dual._set_fwd_grad_enabled(True):
            outputs = tuple(run(operands))
        ctx.overload, ctx.form = overload, form
        ctx.set_materialize_grads(False)
        if has_tangent:
            ctx.save_for_forward(*operands, *outputs)
        if is_recording and any(wanted := ctx.needs_input_grad[1:]):
            resolved = overload.resolve(form, operands)
            read = [True] * len(operands)
            # On other sizes or scalars than these, a rule might read more.
            if not form.traced and all(type(n) is int for x in operands for n in x.shape):
                read = _read(overload, form, tuple(map(overload.type_of, operands)), wanted)
            tensors, ctx.kept = (*operands, *outputs), [*read, *outputs_kept(resolved)]
            ctx.types = [(x.shape, x.dtype) for x in tensors]
            ctx.save_for_backward(*compress(tensors, ctx.kept))
        return outputs

    @staticmethod
    def backward(ctx: Any, *seeds: Any) -> Any:
        """A tensor that was not kept is read only for its type."""
        saved, wanted = iter(ctx.saved_tensors), ctx.needs_input_grad[1:]
        tensors = [
            next(saved) if is_kept else torch.empty((), dtype=dtype).expand(shape)
            for is_kept, (shape, dtype) in zip(ctx.kept[: len(wanted)], ctx.types, strict=False)
        ]
        outputs = [next(saved) if is_kept else None for is_kept in ctx.kept[len(wanted) :]]
        return None, *ctx.overload.gradients(ctx.form, tensors, outputs, seeds, wanted)

    @staticmethod
    def jvp(ctx: Any, _: None, *tangents: Any) -> Any:
        """The levels below this one differentiate the tangents in turn."""
        with _dual._set_fwd_grad_enabled(True):
            tensors = [_dual.unpack_dual(x).primal for x in ctx.saved_tensors]
            operands, outputs = tensors[: len(tangents)], tensors[len(tangents) :]
            form = _on_known_sizes(ctx.form)
            derived, given, moved = ctx.overload.tangent_call(form, operands, outputs, tangents)
            found = iter(ctx.overload.apply(derived, given) if derived else ())
        return tuple(
            next(found) if is_moved else torch.zeros_like(y) if y.is_floating_point() else None
            for y, is_moved in zip(outputs, moved, strict=True)
        )


@lru_cache(maxsize=1024)
def _read(overload: Overload, form: Form, types: Any, wanted: Any) -> list[bool]:
    with suppress(OpError):  # which the backward pass raises, if there is one
        dtypes = overload.gradient_dtypes(form, types, wanted)
        return [*compress(inputs_read(form.resolve(types), form.vocabulary, dtypes), form.present)]
    return [True] * len(types)


def _on_known_sizes(form: Form) -> Form:
    """A batch and a tangent are made for fixed arguments, so the compiler has to know these."""
    root = form.root
    if not any(map(schema.has_symbols, root.arguments.values())):
        return form
    arguments = {name: mapped(schema.number, value) for name, value in root.arguments.items()}
    known = form_of(root.spec, root.vocabulary, arguments, root.present, root.traced)
    for step in form.steps:
        known = known.derived(*step)
    return known


def batched(overload: Overload, text: str, operands: Any, sizes: Any) -> Any:
    """Take the batch of the innermost `vmap` out of the operands, and put it in the outputs."""
    level = _C._functorch.current_level()
    pairs = [_C._functorch._unwrap_batched(x, level) for x in operands]
    with _C._ExcludeDispatchKeyGuard(_BATCHED):
        if not any(marks := tuple([axis is not None for _, axis in pairs])):
            return overload.operator(text, operands, sizes)
        tensors = [x.movedim(axis, 0) if axis else x for x, axis in pairs]
        outputs = _of_batch(overload, overload.form(text, [*map(int, sizes)]), tensors, marks)
    return [_C._functorch._add_batch_dim(y, 0, level) for y in outputs]


def batched_of_old(overload: Overload, text: str, operands: Any, sizes: Any) -> Any:
    """Do the same for the earlier `vmap`, which `torch.autograd` still has for batches of seeds."""
    level = _C._vmapmode_decrement_nesting() + 1
    try:
        # An operand that has no batch gets an empty one.
        tensors = [torch._remove_batch_dim(x, level, 0, 0) for x in operands]
        marks = tuple([len(x) > 0 or not any(map(len, tensors)) for x in tensors])
        given = [x if mark else own for x, mark, own in zip(tensors, marks, operands, strict=True)]
        outputs = _of_batch(overload, overload.form(text, sizes), given, marks)
    finally:
        _C._vmapmode_increment_nesting()
    return [torch._add_batch_dim(y, 0, level) for y in outputs]


@lru_cache(maxsize=1024)
def _as_one(overload: Overload, form: Form, types: Any, marks: Any) -> Form | None:
    return overload.batched(form, types, marks)


def _of_batch(overload: Overload, form: Form, tensors: Sequence[Any], marks: Any) -> Sequence[Any]:
    types = tuple([Tensor((*map(int, x.shape),), dtype_of(x)) for x in tensors])
    if derived := _as_one(overload, form, types, marks):
        return overload.apply(derived, tensors)
    pairs, size = [*zip(tensors, marks, strict=True)], types[marks.index(True)].shape[0]
    items = ([x[at] if mark else x for x, mark in pairs] for at in range(size))
    if size:
        return [*map(torch.stack, zip(*(overload.apply(form, x) for x in items), strict=True))]
    made = overload.items(form, types, marks).named.values()
    return [torch.empty((0, *y.shape), dtype=torch_dtype(y.dtype)) for y in made]


def autocast(overload: Overload, text: str, operands: Any, sizes: Any) -> Any:
    """Run a product in autocast's dtype, and any other op whose floats differ in float32."""
    form = overload.form(text, sizes)
    with _C._ExcludeDispatchKeyGuard(_AUTOCAST):
        places = [
            at
            for at, x in enumerate(operands[: form.count])
            if x.is_floating_point() and x.dtype is not torch.float64
        ]
        if places and all(step[0] == "batch" for step in form.steps):
            types = [*map(overload.type_of, operands)]
            for at in places:
                types[at] = Tensor(types[at].shape, BY_NAME["float32"])
            # As in PyTorch, a tensor of rank 0 yields to any other.
            leading = [at for at in places if operands[at].ndim] or places
            dtype, *others = {operands[at].dtype for at in leading}
            dtype = torch.float32 if others else dtype
            if _is_product(form.resolve(types)):
                dtype = torch.get_autocast_dtype("cpu")
            operands = [x.to(dtype) if at in places else x for at, x in enumerate(operands)]
        return overload.operator(text, operands, sizes)


def _is_product(resolved: Resolved) -> bool:
    """Return whether it has weights to prepare, or is a body that only moves data around such."""
    if not resolved.runs_body:
        return bool(resolved.spec.traits.prepared)
    steps = (step.resolved for step in resolved.trace.steps)
    work = [step for step in steps if not (step.kernel and step.kernel.by_width)]
    return len(work) == 1 and _is_product(work[0])
