"""Registers an op with `torch.library`, and makes a call of it one of its overload."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from itertools import compress, count
from typing import Any

import torch

from opreg.backends.key import exact, is_plain
from opreg.base.locking import registry_lock
from opreg.errors import ArgumentError, ArgumentTypeError, DTypeError, ShapeError, about
from opreg.interop.bridge import Bridged, as_theirs
from opreg.interop.forms import Form, form_of
from opreg.interop.identity import identity
from opreg.interop.torch import schema, tensors
from opreg.interop.torch.overload import Overload, library
from opreg.spec.binding import accept_arguments, by_parameters, check_input_count, parameters
from opreg.spec.registry import Registry, chosen, default_registry
from opreg.spec.tracer import as_result
from opreg.spec.vocabulary import Vocabulary

_MOST_SPELLINGS = 256
_VERSION = version("opreg")

_overloads: dict[tuple[str, str], Overload] = {}
# An operator keeps its registry alive.
_operators: dict[tuple[Overload, int], "_Operator"] = {}
_names: set[str] = set()


def op(name: str, *, registry: Registry | None = None) -> Callable[..., Any]:
    """Return the op as a function of tensors, and register `torch.ops.opreg.<name>`.

    >>> x = torch.tensor([0.0, -2.0], requires_grad=True)
    >>> op("reduce_norm2")(x).backward()
    >>> x.grad
    tensor([ 0., -1.])
    """
    spec, vocabulary = chosen(registry)[name], Vocabulary.of(registry)
    key = spec.name, identity(spec, vocabulary)
    with registry_lock:
        overload = _overloads.get(key) or _overloads.setdefault(
            key, Overload(spec, vocabulary, key[1])
        )
        if (place := (overload, id(chosen(registry)))) not in _operators:
            _operators[place] = _Operator(overload, registry)
        return _operators[place].function


def _free_name(name: str, registry: Registry) -> str:
    """PyTorch's names are for good, so an op that replaces or hides another gets a number."""
    first = 2 if registry is not default_registry and name in default_registry else 1
    names = (f"{name}_{n}" if n > 1 else name for n in count(first))
    _names.add(free := next(name for name in names if name not in _names))
    return free


class _Operator:
    """An op's function; and the operator with its name and signature, which calls the same."""

    def __init__(self, overload: Overload, registry: Registry | None) -> None:
        self._overload, spec = overload, overload.spec
        self._spec, self._parameters = spec, parameters(spec)
        self._spellings: dict[bytes, tuple[Form, list[int]]] = {}
        name = _free_name(spec.name, chosen(registry))
        library.define(name + schema.schema(spec), tags=overload.tags)
        for key in ("CompositeImplicitAutograd", "FuncTorchBatchedDecomposition"):
            library.impl(name, self._by_schema, key)
        # What is cached for a graph that names it would otherwise outlive an edit.
        meaning = _VERSION if overload.key == "built_in" else f"{name}.{overload.key}"
        if (tag := f" opreg:{meaning}") not in torch.compiler.config.cache_key_tag:
            torch.compiler.config.cache_key_tag += tag

        def function(*values: Any, out: Any = None, **named: Any) -> Any:
            outputs = self._call(values, named)
            if out is not None:
                with about(spec.name):
                    outputs = _written(outputs[spec.shown], out)
                return tuple(outputs) if spec.gives_tuple else outputs[0]
            return as_result(spec, outputs)

        # Dynamo takes the function whole, and the next stage traces it down to the overload.
        self.function = Bridged(function, spec, op, registry, takes_out=True)
        torch.compiler.allow_in_graph(function)  # type: ignore[no-untyped-call]

    def _by_schema(self, *values: Any) -> Any:
        """PyTorch passes the schema's values, less trailing defaults."""
        declared = map(self._spec.arguments.get, self._parameters)
        given = [schema.decode(a, v) if a else v for a, v in zip(declared, values, strict=False)]
        outputs = self._call(given, {})
        return outputs if schema.gives_list(self._spec) else outputs[0]

    def _call(self, values: Sequence[Any], named: Mapping[str, Any]) -> Sequence[Any]:
        given = (*values, *named.values())
        marks = [... if isinstance(x, torch.Tensor) else x for x in given]
        try:
            form, places = self._spellings[exact(([*named], marks))]
        except (KeyError, ValueError):
            form, operands = self._bound(values, named)
            self._remember(form, [*named], marks)
            return self._overload.apply(form, operands)
        return self._overload.apply(form, [given[at] for at in places])

    def _bound(self, values: Sequence[Any], named: Mapping[str, Any]) -> tuple[Form, list[Any]]:
        spec, overload = self._spec, self._overload
        with about(spec.name):
            given, named = by_parameters(spec, values, named)
            scalars = overload.traced_among(spec, named)
            inputs = check_input_count(spec, given)
        device = next((x.device for x in inputs if isinstance(x, torch.Tensor)), "cpu")
        found = as_theirs(spec, inputs, overload.stand_in, partial(tensors.as_tensor, device))
        operands, present = [x for x in found if x is not None], [x is not None for x in found]
        held = {n: x for n, x in scalars.items() if isinstance(x, torch.Tensor)}
        # A symbolic number is traced too, unless it decides a shape.
        if held.keys() != scalars.keys():
            traced = [
                held[n] if n in held else tensors.of_symbol(device, x) for n, x in scalars.items()
            ]
            with suppress(ArgumentTypeError):
                overload.resolve(form := self._form(named, present, [*scalars]), operands + traced)
                return form, operands + traced
        return self._form(named, present, [*held]), [*operands, *held.values()]

    def _form(self, named: Mapping[str, Any], present: list[bool], traced: list[str]) -> Form:
        spec = self._spec
        given = {
            n: None if n in traced else schema.plain(spec.arguments.get(n), v)
            for n, v in named.items()
        }
        symbolic = [name for name, value in given.items() if schema.has_symbols(value)]
        with about(spec.name):
            arguments = accept_arguments(spec, given, [*traced, *symbolic])
        make = Form if symbolic else form_of
        return make(spec, self._overload.vocabulary, arguments, present, traced)

    def _remember(self, form: Form, names: list[str], marks: list[Any]) -> None:
        """Keep a call's form and where its operands are, if it was given them all as tensors."""
        order = [*self._parameters[: len(marks) - len(names)], *names]
        inputs = compress((x.name for x in self._spec.inputs), form.present)
        places = [order.index(name) for name in (*inputs, *form.traced)]
        given = [at for at, x in enumerate(marks) if x is ...]
        is_simple = sorted(places) == given and is_plain([x for x in marks if x is not ...])
        if is_simple and len(self._spellings) < _MOST_SPELLINGS:
            self._spellings[exact((names, marks))] = form, places


def _written(results: Sequence[Any], out: Any) -> Sequence[Any]:
    """As in PyTorch, a tensor with no elements is resized, and nothing may need a gradient."""
    given = out if isinstance(out, tuple | list) else [out]
    if len(given) != len(results) or not all(isinstance(y, torch.Tensor) for y in given):
        raise ArgumentTypeError(f"out must have a tensor for each of its {len(results)} outputs")
    for y, result in zip(given, results, strict=True):
        if torch.is_grad_enabled() and (y.requires_grad or result.requires_grad):
            raise ArgumentError("a call with out= has no gradient, but a tensor requires one")
        if y.dtype != result.dtype:
            raise DTypeError(f"out must be {result.dtype}, but it is {y.dtype}")
        if y.shape != result.shape and y.numel():
            raise ShapeError(f"out must have shape {[*result.shape]}, but it has {[*y.shape]}")
    return [
        (y if y.shape == result.shape else y.resize_(result.shape)).copy_(result)
        for y, result in zip(given, results, strict=True)
    ]
