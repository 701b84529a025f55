"""Runs a body on types, and records what it does. No data and no compiled code are needed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike

from opreg.dtypes import DType, arithmetic, as_dtype, is_among
from opreg.errors import (
    ArgumentTypeError,
    OpError,
    OutOfMemoryError,
    ShapeError,
    SpecError,
    about,
    brief,
)
from opreg.shapes.functions import FUNCTIONS
from opreg.shapes.symbolic import is_size, number_like
from opreg.shapes.tensor_type import Tensor
from opreg.spec.argument_symbols import bind_with_sizes
from opreg.spec.arguments import NO_AXES, NoAxes
from opreg.spec.binding import (
    Arguments,
    by_parameters,
    input_at,
    name_inputs,
    spread_outputs,
)
from opreg.spec.built_ins import is_built_in
from opreg.spec.dtype_rules import input_dtypes, resolve_dtypes
from opreg.spec.model import OpSpec
from opreg.spec.operands import beside_tensors
from opreg.spec.registry import default_registry
from opreg.spec.scope import Scope
from opreg.spec.tensors import Output
from opreg.spec.trace import Place, Step, Trace
from opreg.spec.tracer import Ops, Tracer, Value
from opreg.spec.vocabulary import Vocabulary

if TYPE_CHECKING:
    from opreg.spec.resolution import Resolved

MAX_STEPS, MAX_NESTING = 10_000, 32

# The tracers of the bodies that are running, outermost first.
running: ContextVar[tuple[BodyTracer, ...]] = ContextVar("running", default=())


class Traced(Value):
    """A tensor in a body. Its origin is its place, where a float of 16 bits may be a float32."""

    def _has_no_data(self, *_: Any, **__: Any) -> NoReturn:
        raise SpecError("a traced value has no data for NumPy or Python to use; use opreg.ops")

    __array__ = __array_function__ = __float__ = __int__ = __index__ = _has_no_data

    def __bool__(self) -> bool:
        raise SpecError("a body cannot branch on data; use ops.where(condition, a, b)")

    def astype(self, dtype: DTypeLike) -> Any:
        """Return it in a dtype, rounded even if that is the one that it seems to have."""
        return self._tracer.ops.cast(self, dtype)

    def __len__(self) -> int:
        return range(self.shape[0]).stop

    def __iter__(self) -> Iterator[Any]:  # type: ignore[override]
        return (self[at] for at in range(len(self)))

    def __repr__(self) -> str:
        return f"<traced {Tensor(self.shape, self.dtype)}>"


class BodyTracer(Tracer):
    """Records one call of a body. `resolve` checks each op that it applies."""

    def __init__(self, spec: OpSpec, resolve: Callable[..., Resolved]) -> None:
        assert spec.body
        super().__init__(Vocabulary.in_body(spec.body))
        self.spec, self._body, self._resolve = spec, spec.body, resolve
        self._steps: list[Step] = []
        self._types: list[Tensor | None] = []
        self._casts: dict[tuple[Place, DType], Place] = {}
        self._weight = 0

    def trace(
        self, scope: Scope, inputs: Sequence[Tensor | None], wanted: Sequence[Output]
    ) -> Trace:
        """Return the trace that gives these outputs."""
        if len(running.get()) == MAX_NESTING:
            raise SpecError(f"bodies may nest {MAX_NESTING} deep, but these go deeper")
        self._types += inputs
        self.arguments = scope.given
        given: list[Any] = [
            x and Traced(self, Place(at), x.shape, x.dtype) for at, x in enumerate(inputs)
        ]
        token = running.set((*running.get(), self))
        try:
            for at, x in enumerate(given):
                if x is not None and (target := input_at(self.spec, at).convert):
                    given[at] = x._as(scope[target])
            values = {name: scope[name] for name in scope} | name_inputs(self.spec, given)
            results = tuple(
                map(self._result, self._counted(self._run(values, wanted), len(wanted)))
            )
        finally:
            running.reset(token)
        return Trace(tuple(self._steps), results, tuple(self._types), self._weight)

    def _run(self, values: dict[str, Any], wanted: Sequence[Output]) -> Any:
        try:
            if self._body.function:
                return self._body.call(values)
            values["ops"] = Ops(self, self.find)
            for name, rule in self._body.entries.items():
                with about(f"body.{name}"):
                    values[name] = rule.evaluate(values, self._functions(rule.functions))
            return tuple(values[name] for name in dict.fromkeys(y.name for y in wanted))
        except OpError:
            raise
        except MemoryError as error:
            raise OutOfMemoryError(str(error)) from None
        except (ValueError, IndexError, ArithmeticError, AssertionError) as error:
            raise ShapeError(f"{type(error).__name__}: {error}") from error
        except Exception as error:
            hint = "; use opreg.ops in place of NumPy" if "ufunc" in str(error) else ""
            hint += "; a size may be a symbol, which has + - * / // % **" * (
                "Symbolic" in str(error)
            )
            raise SpecError(f"{type(error).__name__}: {error}{hint}") from error

    def _counted(self, result: Any, count: int) -> Sequence[Any]:
        results = spread_outputs(self.spec, result)
        if len(results) != count:
            raise SpecError(
                f"it returned {len(results)} values, but the op has {count} outputs; a body always"
                " returns as many, and a return annotation can say how many"
            )
        return results

    def _functions(self, names: Sequence[str]) -> Mapping[str, Callable[..., Any]]:
        helpers = self.spec.rules.functions if self.spec.rules else {}

        def call(name: str) -> Callable[..., Any]:
            def function(*values: Any, **named: Any) -> Any:
                on_tensors = any(isinstance(x, Value) for x in (*values, *named.values()))
                if name in FUNCTIONS and not on_tensors:
                    return FUNCTIONS[name](*values, **named)
                return self.apply(self.find(name), *values, **named)

            return helpers.get(name) or function

        return {name: call(name) for name in names}

    def find(self, name: str) -> OpSpec:
        """Return the op that a name in the body means."""
        if name not in self._body.callees:
            spec = self.vocabulary.in_rule(self.spec, name)
            return spec if is_built_in(spec) else self._body.callees.setdefault(name, spec)
        return self._body.callees[name]

    def meant_by(self, spec: OpSpec) -> OpSpec:
        """Return the op that a function of `opreg.ops` stood for when the body was registered."""
        if default_registry.get(spec.name) is not spec:
            return spec
        return self._body.callees.get(spec.name) or self.vocabulary.default.get(spec.name) or spec

    def outputs_of(self, spec: OpSpec, /, *values: Any, **named: Any) -> Sequence[Any]:
        """Record an op."""
        if any(spec.body is outer._body for outer in running.get()):
            raise SpecError(f"{spec.name} calls itself, and a body cannot be recursive")
        with about(spec.name):
            given, named = by_parameters(spec, values, named)
            named = {n: NO_AXES if isinstance(v, NoAxes) else v for n, v in named.items()}
            for name in (name for name, value in named.items() if isinstance(value, Value)):
                raise ArgumentTypeError(f"{name} is an argument, and so cannot be a traced value")
            inputs, arguments = bind_with_sizes(spec, given, named)
            seen = [self._own(x).dtype if isinstance(x, Value) else None for x in inputs]
            held = [self._held(spec, at, x) for at, x in enumerate(inputs)]
            arrays = beside_tensors(spec, inputs, held)
        operands = [*map(self._operand, inputs, held, arrays)]
        results = self._record(spec, operands, arguments)
        types = [self._tensor(place) for place in results]
        dtypes = [y.dtype for y in types]
        if any(dtype is not None and dtype != arithmetic(dtype) for dtype in seen):
            dtypes = self._as_seen(spec, inputs, seen, arguments) or dtypes
        outputs = zip(results, types, dtypes, strict=True)
        return [Traced(self, place, y.shape, dtype) for place, y, dtype in outputs]

    def _own(self, value: Value) -> Value:
        if value._tracer is not self:
            raise ArgumentTypeError(
                f"{value!r} belongs to another body or graph; pass it as an input"
            )
        return value

    def _held(self, spec: OpSpec, at: int, x: Any) -> Any:
        """Return the dtype in which an op gets a traced value, or a number like a symbol."""
        if not isinstance(x, Value):
            return number_like(x) if is_size(x) else None
        dtype, allowed = self._tensor(x.origin).dtype, input_dtypes(spec, input_at(spec, at))
        if spec.kernel and spec.kernel.by_width and len(spec.inputs) == 1 and not spec.is_variadic:
            return dtype  # moving it loses nothing
        # A user's op may take 16 bits alone.
        return arithmetic(dtype) if is_among(arithmetic(dtype), allowed) else x.dtype

    def _operand(self, x: Any, held: Any, array: Any) -> Any:
        if isinstance(x, Value):
            return self._cast(x.origin, held)
        if is_size(x):
            return self._record(self.built_in("cast"), [x], {"dtype": array.dtype.name})[0]
        return None if x is None else np.array(array, as_dtype(array.dtype))

    def _as_seen(
        self, spec: OpSpec, inputs: Sequence[Any], seen: Sequence[Any], arguments: Arguments
    ) -> list[DType] | None:
        """Return the dtypes that the outputs would have, had nothing been widened."""
        step = self._steps[-1]
        if any(output.type is None for output in spec.outputs):
            pairs = zip(step.resolved.inputs, seen, strict=True)
            narrow = [x if dtype is None else Tensor(x.shape, dtype) for x, dtype in pairs]  # type: ignore[union-attr]
            return [y.dtype for y in self._resolve(spec, narrow, arguments).outputs if y]
        numbers = [type(n)(0) if type(n := number_like(x)) in (int, float) else x for x in inputs]
        with about(spec.name):
            arrays = beside_tensors(spec, numbers, seen)
            given = [
                d if x is None else as_dtype(x.dtype) for x, d in zip(arrays, seen, strict=True)
            ]
            found = zip(spec.outputs, resolve_dtypes(Scope(spec, arguments), given), strict=True)
        by_name: Any = {output.name: dtype for output, dtype in found}
        return [by_name[output.name] for output in step.resolved.present]

    def _tensor(self, operand: Any) -> Any:
        if type(operand) is Place:
            return self._types[operand]
        array = np.asarray(number_like(operand)) if is_size(operand) else operand
        return None if operand is None else Tensor(array.shape, array.dtype)

    def _cast(self, place: Place, dtype: DType) -> Place:
        if self._tensor(place).dtype != dtype and (place, dtype) not in self._casts:
            cast = self._record(self.built_in("cast"), [place], {"dtype": dtype.name}, True)
            self._casts[place, dtype] = cast[0]
        return self._casts.get((place, dtype), place)

    def _record(
        self, spec: OpSpec, operands: Sequence[Any], arguments: Arguments, implicit: bool = False
    ) -> tuple[Place, ...]:
        resolved = self._resolve(spec, [*map(self._tensor, operands)], arguments, inner=True)
        self._weight += 1 + (resolved.trace.weight if spec.body and not spec.kernel else 0)
        if self._weight > MAX_STEPS:
            raise SpecError(f"a body may apply {MAX_STEPS} ops, but this applies more")
        first = len(self._types)
        self._types += filter(None, resolved.outputs)
        results = tuple(map(Place, range(first, len(self._types))))
        self._steps.append(Step(resolved, tuple(operands), arguments, results, implicit))
        return results

    def _result(self, value: Any) -> Place:
        if not isinstance(value, Value):
            if not (is_size(value) or isinstance(value, np.ndarray | np.generic | int | float)):
                raise SpecError(f"an output must be a tensor, but it is {brief(value)}")
            value = self.ops.identity(value)
        return self._cast(self._own(value).origin, value.dtype)
