"""The overload that runs every form of one op. It is what compiled and exported graphs hold.

Its name says which op that is, and its text says which form, so neither depends on the process.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch._library.effects import EffectType
from torch.fx.experimental.symbolic_shapes import optimization_hint

from opreg.dtypes import Array, DType
from opreg.errors import OpError, ShapeError, about
from opreg.interop.forms import Form
from opreg.interop.library import Library
from opreg.interop.torch import exporting, tensors, transforms
from opreg.interop.torch.schema import has_symbols
from opreg.shapes.symbolic import Symbolic, mapped
from opreg.shapes.tensor_type import Tensor
from opreg.spec.binding import accept_arguments
from opreg.spec.model import OpSpec
from opreg.spec.operands import refuse_device
from opreg.spec.resolution import Resolved, resolve
from opreg.spec.vocabulary import Vocabulary

library: Any = torch.library.Library("opreg", "FRAGMENT")  # type: ignore[no-untyped-call]


class Overload(Library):
    """`torch.ops.opreg.<name>.<key>`."""

    def __init__(self, spec: OpSpec, vocabulary: Vocabulary, key: str) -> None:
        self.spec, self.vocabulary, self.key = spec, vocabulary, key
        self._has_effects = False
        self._texts: WeakKeyDictionary[Form, tuple[str, list[Any]]] = WeakKeyDictionary()
        self._known = lru_cache(maxsize=256)(self._read)
        finds_sizes = bool(spec.dynamic)
        self.tags = [torch.Tag.pt2_compliant_tag, *[torch.Tag.dynamic_output_shape] * finds_sizes]
        name = f"{spec.name}.{key}"
        schema = "(str form, Tensor[] operands, SymInt[] sizes) -> Tensor[]"
        library.define(name + schema, tags=self.tags)
        self.operator = getattr(getattr(torch.ops.opreg, spec.name), key)
        library.impl(name, self._run, "CompositeExplicitAutograd")
        library.impl(name, partial(transforms.differentiable, self), "Autograd", with_keyset=True)
        library.impl(name, partial(transforms.autocast, self), "AutocastCPU")
        library.impl(name, partial(transforms.batched, self), "FuncTorchBatched")
        library.impl(name, partial(transforms.batched_of_old, self), "Batched")
        torch.library.register_fake(self.operator, self._fake, lib=library)
        exporting.register(self)

    def apply(self, form: Form, operands: Sequence[Any]) -> Sequence[Any]:
        """Call it; or go straight to its kernels, if the dispatcher has nothing else to do."""
        if transforms.is_plain(operands):
            return transforms.recorded(self, form, partial(tensors.run, form), operands)
        text, sizes = self._texts.get(form) or self._texts.setdefault(form, _written(form))
        outputs: Sequence[Any] = self.operator(text, operands, sizes)
        return outputs

    def stand_in(self, x: Any) -> DType | int | float | None:
        """Return a tensor's dtype, a plain number for a symbolic one, and else None."""
        return tensors.stand_in(x)

    def convert(self, x: Any, array: Array) -> Any:
        """Return a tensor on the CPU."""
        return tensors.as_tensor("cpu", x, array)

    def type_of(self, x: Any) -> Tensor:
        """Return a tensor's shape, in which sizes may be symbolic, and its dtype."""
        return x if isinstance(x, Tensor) else Tensor(tuple(x.shape), tensors.dtype_of(x))

    def form(self, text: str, sizes: Sequence[Any]) -> Form:
        """Return the form that a call stands for."""
        is_known = all(type(size) is int for size in sizes)
        return (self._known if is_known else self._read)(text, *sizes)

    def _read(self, text: str, *sizes: Any) -> Form:
        left = iter(sizes)
        pairs, present, traced, steps = _tuples(json.loads(text, object_hook=lambda _: next(left)))
        unchecked = [*traced, *(name for name, value in pairs if has_symbols(value))]
        with about(self.spec.name):
            arguments = accept_arguments(self.spec, dict(pairs), unchecked)
        form = Form(self.spec, self.vocabulary, arguments, present, traced)
        for step in steps:
            form = form.derived(*step)
        return form

    def _run(self, text: str, operands: Sequence[Any], sizes: Sequence[int]) -> Any:
        return tensors.run(self._known(text, *sizes), operands)

    def _fake(self, text: str, operands: Sequence[Any], sizes: Sequence[Any]) -> Any:
        for x in operands:
            # Tensors that are all on the meta device ask only for shapes.
            if not x.is_cpu and not all(y.is_meta for y in operands):
                refuse_device(x.device)
        resolved, found = self.resolve(self.form(text, sizes), operands), {}
        if resolved.found and operands and type(operands[0]) is torch.Tensor:
            raise ShapeError(
                f"{self.spec.name}: the size of an output depends on the data, and a meta tensor"
                " has none"
            )
        # Whether a body has effects shows only in a call, and every compiler asks here first.
        if not self._has_effects and not _is_pure(resolved):
            self._has_effects = True
            library._register_effectful_op(self.operator, EffectType.ORDERED)

        def size(dim: Any) -> Any:
            if isinstance(dim, Symbolic) and dim.expression not in found:
                found[dim.expression] = torch.library.get_ctx().new_dynamic_size()
            return found[dim.expression] if isinstance(dim, Symbolic) else dim

        empty = operands[0].new_empty if operands else torch.empty
        return [
            empty([*map(size, y.shape)], dtype=tensors.torch_dtype(y.dtype))
            for y in resolved.named.values()
        ]


def _written(form: Form) -> tuple[str, list[Any]]:
    """Return a form as JSON, and the symbolic sizes that each {} in that stands for."""
    root = form.root
    sizes: list[Any] = []
    parts = [*root.arguments.items()], root.present, root.traced, form.steps
    return json.dumps(parts, default=lambda size: sizes.append(size) or {}), sizes  # type: ignore[func-returns-value]


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


def _is_pure(resolved: Resolved) -> bool:
    """Trace any body on likely sizes, as on PyTorch's own that would add guards."""
    if resolved.runs_body and "trace" not in vars(resolved):
        likely = partial(
            mapped, lambda x: optimization_hint(x, 2) if isinstance(x, torch.SymInt) else x
        )
        inputs = [x and Tensor(likely(x.shape), x.dtype) for x in resolved.inputs]
        arguments = {name: likely(value) for name, value in resolved.scope.given.items()}
        with suppress(OpError):  # a real fault is met by the run
            return resolve(resolved.spec, inputs, arguments).is_pure
        return resolved.spec.pure
    return resolved.is_pure
