"""An op's formula over other ops: a function, or a table of expressions."""

from __future__ import annotations

import inspect
import io
import pickle
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from opreg.errors import SpecError, about, brief
from opreg.spec.fields import PythonRule, as_tensor_rule, check_name

if TYPE_CHECKING:
    from opreg.shapes.expression import Expression
    from opreg.spec.model import OpSpec


class Body:
    """It keeps what the names in it meant when it was first registered."""

    def __init__(self, formula: Callable[..., Any] | Mapping[str, Expression | PythonRule]) -> None:
        self.function = formula if callable(formula) else None
        self.entries = {} if callable(formula) else dict(formula)
        self.signature = inspect.signature(formula) if callable(formula) else inspect.Signature()
        # The editions of its own registry and of the default one.
        self.home: Any = None
        # Users' ops that it has been seen to call by name, which travel with it.
        self.callees: dict[str, OpSpec] = {}

    def call(self, values: Mapping[str, Any]) -> Any:
        """Return what the function gives, when each parameter has the value of its name."""
        assert self.function
        positional: list[Any] = []
        named: dict[str, Any] = {}
        for name, parameter in self.signature.parameters.items():
            if parameter.kind is parameter.VAR_KEYWORD:
                taken = self.signature.parameters.keys() - {name}
                named |= {key: values[key] for key in values.keys() - taken}
            elif parameter.kind is parameter.KEYWORD_ONLY:
                named[name] = values[name]
            else:
                is_spread = parameter.kind is parameter.VAR_POSITIONAL
                positional += values[name] if is_spread else [values[name]]
        return self.function(*positional, **named)

    def rows(self) -> list[tuple[str, str]]:
        """Return a name and a line for each entry."""
        return [(name, str(rule)) for name, rule in self.entries.items()]

    def _named_ops(self) -> dict[str, OpSpec]:
        words = [name for rule in self.entries.values() for name in rule.functions]
        codes = [getattr(self.function, "__code__", None)]
        for code in filter(None, codes):
            words += code.co_names
            codes += filter(inspect.iscode, code.co_consts)
        editions = reversed(self.home or ()) if self.function else self.home or ()
        tables = [edition.kept._specs for edition in editions][::-1]
        return {w: table[w] for table in tables for w in words if w in table} | self.callees

    def __reduce__(self) -> tuple[Any, ...]:
        """A function goes by value: it may be a closure, and `define` has taken its name."""
        import cloudpickle

        specs: list[OpSpec] = []

        class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
            def persistent_id(self, value: Any) -> int | None:
                if not inspect.isfunction(value) or "_spec" not in vars(value):
                    return None
                specs.append(vars(value)["_spec"])
                return len(specs) - 1

        Pickler(stream := io.BytesIO()).dump(self.function or self.entries)
        callees = {n: spec for n, spec in self._named_ops().items() if spec.body is not self}
        return _restore, (stream.getvalue(), specs, callees, *function_makers)


# How the layer that makes ops' functions gives one to a body that is restored. A pickle names
# it, so that opening one imports that layer.
function_makers: list[Callable[[OpSpec], Any]] = []


def _restore(formula: bytes, specs: list[OpSpec], callees: dict[str, OpSpec], *makers: Any) -> Body:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, index: int) -> Any:
            return makers[0](specs[index])

    body = Body(Unpickler(io.BytesIO(formula)).load())
    body.callees = callees
    return body


def as_body(value: Any) -> Body | None:
    """Return the body that a spec's field means."""
    if isinstance(value, Body | None):
        return value
    if callable(value):
        try:
            return Body(value)
        except ValueError:
            raise SpecError(f"{value!r} has no signature; wrap it in a def") from None
    if not isinstance(value, dict) or not value:
        raise SpecError(f'expected entries such as body.y = "x * x", not {brief(value)}')
    entries = {}
    for name, rule in value.items():
        with about(check_name(str(name))):
            entries[name] = as_tensor_rule(rule)
    return Body(entries)
