"""Evaluates a spec's gradient rules, which are written in terms of other ops."""

from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, Protocol

from opreg.dtypes import DType, arithmetic, as_dtype, is_float
from opreg.errors import DTypeError, OpError, ShapeError, SpecError, about
from opreg.operators import Operators
from opreg.shapes.dims import Shape, equal, show_shape
from opreg.shapes.tensor_type import Tensor
from opreg.spec.arguments import NO_AXES, NoAxes
from opreg.spec.binding import name_inputs
from opreg.spec.model import OpSpec
from opreg.spec.resolution import Resolved
from opreg.spec.tensors import Input


class Backend(Protocol):
    """Applies ops to one library's tensors: arrays now, or nodes to be computed later."""

    def apply(self, op: str, /, *values: Any, **named: Any) -> Any:
        """Return what `opreg.ops.<op>` would for these tensors and arguments."""

    def type_of(self, tensor: Any) -> Tensor:
        """Return a tensor's shape and dtype."""


class Term(Operators):
    """A tensor in a gradient rule, where operators stand for ops."""

    def __init__(self, ops: "Ops", tensor: Any) -> None:
        self.ops = ops
        self.tensor = tensor
        described = ops.backend.type_of(tensor)
        self.shape: Shape = described.shape
        self.dtype: DType = described.dtype
        self.rank, self.size = described.rank, described.size
        self._by_dtype = {self.dtype: tensor}

    def tensor_as(self, dtype: DType) -> Any:
        """Return the backend's tensor in this dtype. It is cast at most once."""
        if dtype not in self._by_dtype:
            self._by_dtype[dtype] = self.ops.backend.apply("cast", self.tensor, dtype)
        return self._by_dtype[dtype]

    def _apply(self, op: str, *operands: Any) -> Any:
        return self.ops[op](*operands)

    def __bool__(self) -> bool:
        raise SpecError("a gradient cannot branch on a tensor; use where(condition, a, b)")


class Ops:
    """Every op as a function of Terms: `ops.add` in Python, and `ops["add"]` for expressions."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend

    def __getitem__(self, op: str) -> Callable[..., Any]:
        return lambda *values, **named: self._call(op, values, named)

    __getattr__ = __getitem__

    def wrap(self, tensor: Any) -> Any:
        """Return a tensor, or a tuple of them, as rules see it."""
        if isinstance(tensor, tuple):
            return tuple(map(self.wrap, tensor))
        return None if tensor is None else Term(self, tensor)

    def _call(
        self, op: str, values: Any, named: dict[str, Any], dtypes: Mapping[DType, DType] = {}
    ) -> Any:
        operands = {name: _unwrap(value, dtypes) for name, value in named.items()}
        return self.wrap(self.backend.apply(op, *_unwrap(values, dtypes), **operands))


class _WideOps(Ops):
    """Works on one 16-bit dtype in float32, as a kernel does, so that a rule is rounded once."""

    def __init__(self, backend: Backend, narrow: DType) -> None:
        super().__init__(backend)
        self._narrow, self._wide = narrow, arithmetic(narrow)

    def __getitem__(self, op: str) -> Callable[..., Any]:
        def call(*values: Any, **named: Any) -> Any:
            try:
                return self._call(op, values, named, {self._narrow: self._wide})
            except DTypeError:  # a user's op may take 16 bits alone
                return self._call(op, values, named, {self._wide: self._narrow})

        return call

    __getattr__ = __getitem__


def _unwrap(value: Any, dtypes: Mapping[DType, DType]) -> Any:
    if isinstance(value, NoAxes):
        return NO_AXES
    if isinstance(value, tuple | list):
        return tuple(_unwrap(item, dtypes) for item in value)
    return value.tensor_as(dtypes.get(value.dtype, value.dtype)) if type(value) is Term else value


def filled(backend: Any, like: Any, with_ones: bool) -> Any:
    """Return ones or zeros in a tensor's type. Selecting needs no shape, and keeps NaN out."""
    return backend.apply("where", False, like, with_ones)


def require_gradient(spec: OpSpec, declared: Input) -> None:
    """Refuse an input for which the spec has no rule."""
    if declared.name not in spec.gradient:
        raise SpecError(f"{spec.name} has no gradient for its input {declared.name}")


def input_gradient(
    backend: Backend,
    resolved: Resolved,
    declared: Input,
    inputs: Sequence[Any],
    outputs: Sequence[Any],
    output_gradients: Sequence[Any],
) -> Any:
    """Return one input's gradient in that input's dtype, a tuple if it is variadic, or None for 0.

    Outputs that the call does not have are left out of `outputs` and `output_gradients`.
    """
    if declared.shape_only:
        return None
    spec = resolved.spec
    dtypes = (t.dtype for t in (*resolved.outputs, *resolved.inputs) if t)
    narrow = next((dtype for dtype in dtypes if arithmetic(dtype) != dtype), None)
    ops = Ops(backend) if narrow is None else _WideOps(backend, narrow)
    require_gradient(spec, declared)
    rule = spec.gradient[declared.name]
    given = name_inputs(spec, ops.wrap(tuple(inputs)))
    values = {"ops": ops, **given}
    for other in spec.inputs:
        if other.convert and given[other.name] is not None and not other.variadic:
            target = as_dtype(resolved.scope[other.convert])
            values[other.name] = ops.wrap(given[other.name].tensor_as(target))
    names = [output.name for output, t in zip(spec.outputs, resolved.outputs, strict=True) if t]
    absent = dict.fromkeys(output.name for output in spec.outputs)
    values |= absent | dict(zip(names, ops.wrap(tuple(outputs)), strict=True))
    gradients = absent | dict(zip(names, ops.wrap(tuple(output_gradients)), strict=True))
    values["grad"] = SimpleNamespace(**gradients)
    helpers = spec.rules.functions if spec.rules else {}
    functions = {name: helpers.get(name) or ops[name] for name in rule.functions}
    with about(f"{spec.name}: gradient.{declared.name}"):
        try:
            result = rule.evaluate({**resolved.scope, **values}, functions)
        except (OpError, MemoryError):
            raise
        except Exception as error:
            raise SpecError(f"{rule} failed: {type(error).__name__}: {error}") from error
        return None if type(result) is int and result == 0 else _like(result, given[declared.name])


def input_gradients(
    backend: Backend,
    resolved: Resolved,
    inputs: Sequence[Any],
    outputs: Sequence[Any],
    output_gradients: Sequence[Any],
    wanted: Sequence[Any],
) -> tuple[Any, ...]:
    """Return a gradient for each of a call's inputs; None if it is not wanted, or is 0."""
    gradients: list[Any] = []
    any_floats = any(y and is_float(y.dtype) for y in resolved.outputs)
    for declared, flags in zip(
        resolved.spec.inputs, name_inputs(resolved.spec, wanted).values(), strict=True
    ):
        flags = flags if declared.variadic else (flags,)
        found = None
        if any(flags) and any_floats:
            found = input_gradient(backend, resolved, declared, inputs, outputs, output_gradients)
        results = found if isinstance(found, tuple) else (found,) * len(flags)
        gradients += [result if flag else None for result, flag in zip(results, flags, strict=True)]
    return tuple(gradients)


def _like(result: Any, given: Any) -> Any:
    if isinstance(given, tuple) and isinstance(result, tuple) and len(result) == len(given):
        return tuple(map(_like, result, given))
    if not isinstance(result, Term) or not isinstance(given, Term):
        raise SpecError("it must give a tensor for each of the input's, or 0")
    if equal(result.shape, given.shape) is False:
        raise ShapeError(
            f"it has shape {show_shape(result.shape)}, but the input has {show_shape(given.shape)}"
        )
    return result.tensor_as(given.dtype)
