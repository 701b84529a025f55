"""Evaluates a spec's rules that are written in terms of other ops, on any library's tensors."""

from collections.abc import Mapping, Sequence
from typing import Any

from opreg.dtypes import DType, arithmetic
from opreg.errors import DTypeError, OpError, SpecError
from opreg.program.call import Call
from opreg.spec.arguments import NO_AXES, NoAxes
from opreg.spec.binding import name_inputs
from opreg.spec.fields import Rule
from opreg.spec.model import OpSpec
from opreg.spec.resolution import REFUSALS, Resolved
from opreg.spec.tracer import Ops, Tracer, Value


class RuleTracer(Tracer):
    """Passes a rule's ops to another tracer. A value's origin holds its tensor, by dtype.

    It works on a `narrow` dtype in float32, as a kernel does, so that the rule is rounded once.
    """

    def __init__(self, outer: Tracer, resolved: Resolved, narrow: DType | None = None) -> None:
        super().__init__(outer.vocabulary_of(resolved.spec))
        self._outer, self._resolved, self._narrow = outer, resolved, narrow

    def outputs_of(self, spec: OpSpec, /, *values: Any, **named: Any) -> Any:
        """Have the outer tracer apply an op."""
        if self._narrow is None:
            return self._apply(spec, values, named, {})
        try:
            return self._apply(spec, values, named, {self._narrow: arithmetic(self._narrow)})
        except DTypeError:  # a user's op may take 16 bits alone
            return self._apply(spec, values, named, {arithmetic(self._narrow): self._narrow})

    def wrap(self, tensor: Any) -> Any:
        """Return a tensor, or a tuple of them, as rules see it."""
        if tensor is None or isinstance(tensor, tuple):
            return tensor and tuple(map(self.wrap, tensor))
        described = self._outer.type_of(tensor)
        return Value(self, {described.dtype: tensor}, described.shape, described.dtype)

    def tensor_of(self, value: Value, dtype: DType) -> Any:
        """Return the outer tracer's tensor in this dtype. It is cast at most once."""
        if dtype not in value.origin:
            tensor = value.origin[value.dtype]
            value.origin[dtype] = self._outer.apply(self.built_in("cast"), tensor, dtype)
        return value.origin[dtype]

    def evaluate(self, rule: Rule, inputs: Sequence[Any], more: Mapping[str, Any] = {}) -> Any:
        """Return what a rule gives, for the call's inputs as the outer tracer's tensors."""
        resolved, spec = self._resolved, self._resolved.spec
        ops = Ops(self, lambda name: self.vocabulary.in_rule(spec, name))
        values = name_inputs(spec, self.wrap(tuple(inputs)))
        for index, declared in enumerate(spec.inputs):
            if declared.convert and not declared.variadic and resolved.inputs[index]:
                converted = self.tensor_of(values[declared.name], resolved.converted_dtype(index))
                values[declared.name] = self.wrap(converted)
        helpers = spec.rules.functions if spec.rules else {}
        # An op is looked up when it is called: it may be needed in only one branch.
        functions = {
            name: helpers.get(name) or (lambda *a, _op=name, **k: ops[_op](*a, **k))
            for name in rule.functions
        }
        try:
            return rule.evaluate({**resolved.scope, "ops": ops, **values, **more}, functions)
        except (OpError, MemoryError):
            raise
        except Exception as error:
            raise SpecError(f"{rule} failed: {type(error).__name__}: {error}") from error

    def _apply(self, spec: OpSpec, values: Any, named: Any, dtypes: Mapping[DType, DType]) -> Any:
        operands = {name: self._unwrap(value, dtypes) for name, value in named.items()}
        outputs = self._outer.outputs_of(spec, *self._unwrap(values, dtypes), **operands)
        return self.wrap(tuple(outputs))

    def _unwrap(self, value: Any, dtypes: Mapping[DType, DType]) -> Any:
        if isinstance(value, NoAxes):
            return NO_AXES
        if isinstance(value, tuple | list):
            return tuple(self._unwrap(item, dtypes) for item in value)
        if isinstance(value, Value) and value._tracer is self:
            return self.tensor_of(value, dtypes.get(value.dtype, value.dtype))
        return value


def narrow_dtype(resolved: Resolved) -> DType | None:
    """Return the float of 16 bits that a call works in, if it does."""
    dtypes = (t.dtype for t in (*resolved.outputs, *resolved.inputs) if t)
    return next((dtype for dtype in dtypes if arithmetic(dtype) != dtype), None)


def other_form(outer: Tracer, call: Call, rule: Rule, narrow: DType | None = None) -> Value | None:
    """Add what a trait gives in place of a call. Return None if it has nothing for this one."""
    assert call.resolved is not None
    tracer, y = RuleTracer(outer, call.resolved, narrow), call.outputs[0]
    try:
        result = tracer.evaluate(rule, call.inputs)
    except REFUSALS:
        return None
    if result is not None and (not isinstance(result, Value) or result.shape != y.shape):
        raise SpecError(f"it must give None, or a tensor of shape {list(y.shape)}")
    return None if result is None else tracer.tensor_of(result, y.dtype)
