"""Registers an op with `torch.library`: its kernel, its fake kernel and its autograd formula."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any

import torch
from torch._library.effects import EffectType
from torch.autograd.forward_ad import unpack_dual
from torch.fx.experimental.symbolic_shapes import optimization_hint

from opreg.backends.key import exact, is_plain
from opreg.base.locking import registry_lock
from opreg.calls.functions import make_function
from opreg.errors import ArgumentError, OpError, ShapeError, about
from opreg.interop.bridge import Bridged, as_theirs
from opreg.interop.torch import schema
from opreg.program.backward import gradient_dtypes, gradients_by, outputs_read
from opreg.shapes.symbolic import Symbolic
from opreg.shapes.tensor_type import Tensor
from opreg.spec.binding import bind, by_parameters, name_inputs, parameters, spread_inputs
from opreg.spec.model import OpSpec
from opreg.spec.operands import refuse_device
from opreg.spec.registry import Registry, chosen, default_registry
from opreg.spec.resolution import Resolved, resolve
from opreg.spec.tracer import Tracer, as_result
from opreg.spec.vocabulary import Vocabulary

_MOST_SPELLINGS = 256

_library = torch.library.Library("opreg", "FRAGMENT")  # type: ignore[no-untyped-call]
# The ops that a gradient names depend on the registry, which the operator keeps alive.
_operators: dict[tuple[OpSpec, int], list["_Operator"]] = {}


def op(name: str, *, registry: Registry | None = None) -> Callable[..., Any]:
    """Return the op as a function of tensors, which calls `torch.ops.opreg.<name>`.

    >>> x = torch.tensor([0.0, -2.0], requires_grad=True)
    >>> op("reduce_norm2")(x).backward()
    >>> x.grad
    tensor([ 0., -1.])
    """
    return _operator(chosen(registry)[name], registry, Vocabulary.of(registry)).function


def _operator(spec: OpSpec, registry: Registry | None, vocabulary: Vocabulary) -> "_Operator":
    with registry_lock:
        made = _operators.setdefault((spec, id(chosen(registry))), [])
        if same := next((o for o in made if o.vocabulary.agrees(vocabulary, spec)), None):
            return same
        made.append(_Operator(spec, registry, vocabulary, _free_name(spec.name, chosen(registry))))
        return made[-1]


def _free_name(name: str, registry: Registry) -> str:
    """PyTorch's names are for good, so an op that replaces or hides another gets a number."""
    first = 2 if registry is not default_registry and name in default_registry else 1
    names = (f"{name}_{n}" if n > 1 else name for n in count(first))
    return next(name for name in names if not hasattr(torch.ops.opreg, name))


class _Operator(Tracer):
    """One registered op. PyTorch passes its methods the schema's values, less trailing defaults."""

    def __init__(
        self, spec: OpSpec, registry: Registry | None, vocabulary: Vocabulary, name: str
    ) -> None:
        super().__init__(vocabulary)
        self._spec, self._registry = spec, registry
        # The ops that its backward pass has called so far.
        self._callees: dict[OpSpec, _Operator] = {}
        self._parameters = parameters(spec)
        self._arguments = [spec.arguments.get(name) for name in self._parameters]
        self._on_arrays = make_function(spec, True)
        self._spellings: dict[bytes, tuple[list[Any], list[tuple[int, int]]]] = {}
        self._gives_list, self._has_effects = schema.gives_list(spec), False
        tags = [torch.Tag.pt2_compliant_tag, *[torch.Tag.dynamic_output_shape] * bool(spec.dynamic)]
        _library.define(name + schema.schema(spec), tags=tags)  # type: ignore[no-untyped-call]
        _library.impl(name, self._run, "CompositeExplicitAutograd")  # type: ignore[no-untyped-call]
        self._overload = getattr(torch.ops.opreg, name).default
        torch.library.register_fake(self._overload, self._fake, lib=_library)
        torch.library.register_autograd(
            self._overload, self._backward, setup_context=self._keep, lib=_library
        )

        def function(*values: Any, **named: Any) -> Any:
            return as_result(spec, self.call(values, named))

        # Dynamo takes the function whole, and the next stage traces it down to the operator.
        self.function = Bridged(function, spec, op, registry)
        torch.compiler.allow_in_graph(function)  # type: ignore[no-untyped-call]

    def call(self, values: Sequence[Any], named: Mapping[str, Any]) -> Sequence[Any]:
        """Call the operator by the op's own signature, and return all of its outputs."""
        given = (*values, *named.values())
        spelled = [*named], [... if isinstance(x, torch.Tensor) else x for x in given]
        try:
            known, places = self._spellings[exact(spelled)]
        except (KeyError, ValueError):
            operands = self._operands(values, named)
            self._remember(spelled, given, operands)
        else:
            operands = known.copy()
            for place, index in places:
                operands[place] = self._refuse_tangent(given[index])
        result = self._overload(*operands)
        return result if self._gives_list else (result,)

    def _refuse_tangent(self, x: torch.Tensor) -> torch.Tensor:
        """PyTorch would silently take the output's tangent to be 0."""
        if unpack_dual(x).tangent is not None:  # type: ignore[no-untyped-call]
            raise ArgumentError(f"{self._spec.name}: forward mode is not supported")
        return x

    def _operands(self, values: Sequence[Any], named: Mapping[str, Any]) -> list[Any]:
        """Check a call, and return it as the schema takes it."""
        spec = self._spec
        with about(spec.name):
            given, arguments = by_parameters(spec, values, named)
            inputs, _ = bind(spec, given, arguments, unchecked=arguments)
            encoded = {n: schema.encode(spec.arguments[n], v) for n, v in arguments.items()}
        device = next((x.device for x in inputs if isinstance(x, torch.Tensor)), "cpu")
        tensors = as_theirs(spec, inputs, schema.stand_in, partial(schema.as_tensor, device))
        tensors = [x if x is None else self._refuse_tangent(x) for x in tensors]
        return [*map((name_inputs(spec, tensors) | encoded).get, self._parameters)]

    def _remember(self, spelled: Any, given: Sequence[Any], operands: list[Any]) -> None:
        """Keep a call's checked arguments, and where its tensors go, if those were all given."""
        names, marks = spelled
        order = [*self._parameters[: len(given) - len(names)], *names]
        places = [(self._parameters.index(order[i]), i) for i, x in enumerate(marks) if x is ...]
        known = operands.copy()
        for place, _ in places:
            known[place] = None
        plain = is_plain([x for x in marks if x is not ...]) and not any(
            isinstance(x, torch.Tensor | tuple) for x in known
        )
        if (
            plain
            and all(self._arguments[place] is None for place, _ in places)
            and len(self._spellings) < _MOST_SPELLINGS
        ):
            self._spellings[exact(spelled)] = known, places

    def _run(self, *values: Any) -> Any:
        given = [
            schema.decode(argument, value)
            if argument
            else [*map(schema.to_numpy, value)]
            if isinstance(value, (list, tuple))
            else value
            if value is None
            else schema.to_numpy(value)
            for argument, value in zip(self._arguments, values, strict=False)
        ]
        results = self._on_arrays(*given)
        if self._gives_list:
            return [*map(schema.from_numpy, results)]
        return schema.from_numpy(results[0])

    def _split(self, values: Sequence[Any]) -> tuple[Sequence[Any], dict[str, Any]]:
        """Return the inputs, with a variadic one spread out, and the checked arguments."""
        spec = self._spec
        inputs, given = by_parameters(spec, values, {})
        named = {name: schema.decode(spec.arguments[name], v) for name, v in given.items()}
        symbolic = [name for name, value in named.items() if schema.has_symbols(value)]
        with about(spec.name):
            return bind(spec, inputs, named, unchecked=symbolic)

    def _resolve(self, inputs: Sequence[Any], arguments: dict[str, Any]) -> Resolved:
        return resolve(
            self._spec, [None if x is None else self.type_of(x) for x in inputs], arguments
        )

    def _fake(self, *values: Any) -> Any:
        inputs, arguments = self._split(values)
        for x in inputs:
            # Tensors that are all on the meta device ask only for shapes.
            if x is not None and not x.is_cpu and not all(y is None or y.is_meta for y in inputs):
                refuse_device(x.device)
        resolved, found = self._resolve(inputs, arguments), {}
        if resolved.found and inputs and type(inputs[0]) is torch.Tensor:
            raise ShapeError(
                f"{self._spec.name}: the size of an output depends on the data, and a meta tensor"
                " has none"
            )
        # Whether a body has effects shows only in a call, and every compiler asks here first.
        if not self._has_effects and not _is_pure(resolved):
            self._has_effects = True
            _library._register_effectful_op(self._overload, EffectType.ORDERED)

        def size(dim: Any) -> Any:
            if isinstance(dim, Symbolic) and dim.expression not in found:
                found[dim.expression] = torch.library.get_ctx().new_dynamic_size()
            return found[dim.expression] if isinstance(dim, Symbolic) else dim

        empty = inputs[0].new_empty if inputs else torch.empty
        outputs = [
            empty([*map(size, y.shape)], dtype=getattr(torch, y.dtype.name))
            for y in resolved.named.values()
        ]
        return outputs if self._gives_list else outputs[0]

    def _keep(self, ctx: Any, inputs: Sequence[Any], output: Any) -> None:
        """An output is kept only if a rule reads it, so that the caller may change it in place."""
        tensors, ctx.arguments = self._split(inputs)
        outputs = output if isinstance(output, list | tuple) else [output]
        ctx.count = len(tensors)
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(*tensors, *(outputs if outputs_read(self._spec) else ()))

    def _backward(self, ctx: Any, gradient: Any) -> tuple[Any, ...]:
        spec, seeds = self._spec, gradient if isinstance(gradient, list | tuple) else [gradient]
        inputs, outputs = ctx.saved_tensors[: ctx.count], ctx.saved_tensors[ctx.count :]
        needed = dict(zip(self._parameters, ctx.needs_input_grad, strict=False))
        wanted = spread_inputs(spec, [needed.get(declared.name) for declared in spec.inputs])
        resolved = self._resolve(inputs, ctx.arguments)
        dtypes = gradient_dtypes([x and x.dtype for x in resolved.inputs], wanted)
        results = gradients_by(self, resolved, dtypes, inputs, outputs, seeds)
        named = {
            n: list(g) if isinstance(g, tuple) else g for n, g in name_inputs(spec, results).items()
        }
        # PyTorch takes any empty list for one of tensors.
        return tuple([] if flags == [] else named.get(name) for name, flags in needed.items())

    def outputs_of(self, spec: OpSpec, /, *values: Any, **named: Any) -> Sequence[Any]:
        """Call an op that makes its gradients."""
        if spec not in self._callees:
            self._callees[spec] = _operator(spec, self._registry, self.vocabulary)
        return self._callees[spec].call(values, named)

    def type_of(self, tensor: torch.Tensor) -> Tensor:
        """Return a tensor's shape, in which sizes may be symbolic, and its dtype."""
        with about(self._spec.name):
            dtype: Any = schema.stand_in(tensor)
        return Tensor(tuple(tensor.shape), dtype)


def _is_pure(resolved: Resolved) -> bool:
    """Trace any body on likely sizes, as on PyTorch's own that would add guards."""

    def likely(x: Any) -> Any:
        if isinstance(x, Tensor):
            return Tensor(likely(x.shape), x.dtype)
        if isinstance(x, tuple):
            return tuple(map(likely, x))
        return optimization_hint(x, 2) if isinstance(x, torch.SymInt) else x

    if resolved.runs_body and "trace" not in vars(resolved):
        arguments = {name: likely(value) for name, value in resolved.scope.given.items()}
        with suppress(OpError):  # a real fault is met by the run
            return resolve(resolved.spec, likely(resolved.inputs), arguments).is_pure
        return resolved.spec.pure
    return resolved.is_pure
