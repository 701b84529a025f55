"""One function for each registered op, made from its spec on first use.

>>> import opreg
>>> opreg.ops.reduce_max([[1, 5], [7, 2]], axes=[1])
array([5, 7])
"""

# An op may have any name, so every other name in this module starts with an underscore.
import builtins as _builtins
from contextlib import suppress as _suppress

from opreg import errors as _errors
from opreg.spec import built_ins as _built_ins
from opreg.spec.registry import default_registry as _registry

_namespace = globals()
_made: dict[str, object] = {}


def __getattr__(name: str) -> object:
    if name == "__all__":
        return [op for op in _registry if not _hides_python(op)]
    if name.startswith("_"):
        raise AttributeError(name)
    with _registry._ready():  # so that the op is not replaced meanwhile
        # Late, as declaring an op needs neither.
        from opreg.calls.functions import make_function
        from opreg.spec.tracing import running

        try:
            spec = _registry[name]
        except _errors.UnknownOpError as error:
            # A body also finds the ops of its own registry, and those that it was pickled with.
            for tracer in running.get()[-1:]:
                with _suppress(_errors.UnknownOpError):
                    return make_function(tracer.find(name))
            raise _errors.NoSuchOpError.worded_later(error.__str__) from None
        _namespace[name], _made[name] = make_function(spec), spec
        return _namespace[name]


def _hides_python(op: str) -> bool:
    """Return whether it is a built-in op that `import *` would newly put in place of a builtin."""
    is_new = op in vars(_builtins) and op not in _built_ins.released("unmarked")
    return is_new and _built_ins.is_built_in(_registry[op])


def __dir__() -> list[str]:
    return [*_registry]


def _forget_replaced() -> None:
    for name, spec in _made.copy().items():
        if _registry.get(name) is not spec:
            del _made[name]
            _namespace.pop(name, None)


_registry._on_change.append(_forget_replaced)
