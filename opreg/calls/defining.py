"""Makes an op of a Python function over other ops."""

import dis
import inspect
import re
import typing
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any, overload

from opreg.calls.functions import make_function
from opreg.dtypes import BY_NAME
from opreg.errors import SpecError, about, brief
from opreg.spec.body import Body, as_body
from opreg.spec.model import OpSpec
from opreg.spec.registry import Registry, register
from opreg.spec.tracer import Tracer, Value
from opreg.spec.vocabulary import Vocabulary

Function = Callable[..., Any]

# By an argument's annotation: the list that it goes in, its kind, and a value of that kind.
_KINDS = {
    "int": ("iargs", "int", 1),
    "float": ("targs", "real", 1.0),
    "bool": ("bargs", "flag", False),
    "str": ("args", "text", ""),
    "[int]": ("args", "ints", (1,)),
    "[float]": ("args", "reals", (1.0,)),
}
_LISTS = tuple(dict.fromkeys(field for field, _, _ in _KINDS.values()))


@overload
def define(
    function: Function,
    /,
    *,
    name: str | None = None,
    registry: Registry | None = None,
    replace: bool = False,
) -> Function: ...
@overload
def define(
    *, name: str | None = None, registry: Registry | None = None, replace: bool = False
) -> Callable[[Function], Function]: ...
def define(
    function: Function | None = None,
    /,
    *,
    name: str | None = None,
    registry: Registry | None = None,
    replace: bool = False,
) -> Any:
    """Register a formula over other ops as an op, and return that op's function.

    Positional parameters are tensors. Keyword-only ones are arguments, annotated `int`, `float`,
    `bool`, `str`, or as a list of ints or of floats. A tuple returns several outputs. The function
    is run on types, never on data.

    >>> from opreg import ops
    >>> @define(registry=Registry())
    ... def gated(x, gate, *, scale: float = 1.0):
    ...     return x * ops.relu(gate) * scale
    >>> gated([1.0, 2.0], [-1.0, 3.0], scale=0.5)
    array([0., 3.])
    """
    if function is None:
        return lambda given: define(given, name=name, registry=registry, replace=replace)
    if not callable(function):
        raise SpecError(f"expected a function, not {brief(function)}; give a name as name=")
    name = getattr(function, "__name__", "<lambda>") if name is None else name
    if name == "<lambda>":
        raise SpecError("this function has no name for the op to take; give one as name=")
    with about(str(name)):
        body = as_body(function)
        assert body is not None
        fields = _parameters(body)
        count = _annotated_count(body) or _written_count(function) or _found_count(body, fields)
        stem = "y"
        while any(parameter.startswith(stem) for parameter in body.signature.parameters):
            stem = f"out_{stem}"
        fields["outputs"] = [{"name": stem + str(index) * (count > 1)} for index in range(count)]
        doc = inspect.cleandoc(function.__doc__ or "") * inspect.isroutine(function)
        spec = OpSpec(name=name, doc=doc, body=body, **fields)
    return make_function(register(spec, registry=registry, replace=replace))


def _parameters(body: Body) -> dict[str, Any]:
    fields: dict[str, Any] = {field: [] for field in ("inputs", *_LISTS)}
    for name, p in body.signature.parameters.items():
        has_default = p.default is not p.empty
        if p.kind is p.VAR_KEYWORD:
            raise SpecError(f"**{name}: an op's arguments each have a name and a type")
        if p.kind is p.KEYWORD_ONLY:
            annotation = _gist(type(p.default) if p.annotation is p.empty else p.annotation)
            if annotation not in _KINDS:
                raise SpecError(
                    f"{name}: an argument is an int, a float or a bool, or else a str or a list of"
                    " numbers; annotate it so"
                )
            field, kind, _ = _KINDS[annotation]
            default = {"default": p.default} if has_default else {}
            fields[field].append({"name": name, "kind": kind} | default)
        elif has_default and p.default is not None:
            raise SpecError(
                f"{name} is a tensor, whose default can only be None; arguments come after a *"
            )
        else:
            variadic = p.kind is p.VAR_POSITIONAL
            fields["inputs"].append({"name": name, "optional": has_default, "variadic": variadic})
    return fields


def _gist(annotation: Any) -> str:
    """Return `int` for `int | None` and the like, and `[int]` for any sequence of those."""
    text = annotation.__name__ if type(annotation) is type else str(annotation)
    text = re.sub(r"\w+\.|\s|\|\s*None|None\s*\||,\s*\.\.\.", "", text)
    text = re.sub(r"^Optional\[(.*)\]$", r"\1", text)
    return re.sub(r"(?i)^(list|tuple|sequence)\b", "", text)


def _annotated_count(body: Body) -> int:
    """Return the length of a tuple that the function is annotated to return, or 0."""
    annotation = body.signature.return_annotation
    with suppress(Exception):  # it may name what is only there for a type checker
        annotation = typing.get_type_hints(body.function)["return"]
    items = typing.get_args(annotation) if typing.get_origin(annotation) is tuple else ()
    return 0 if Ellipsis in items else len(items)


def _written_count(function: Function) -> int:
    """Return the length of a tuple that is written out after `return`, or 0."""
    instructions = dis.get_instructions(function) if inspect.isfunction(function) else ()
    for built, then in pairwise(instructions):
        if (built.opname, then.opname) == ("BUILD_TUPLE", "RETURN_VALUE"):
            return built.arg or 0
    return 0


class _Lenient(Tracer):
    """Gives every op as many outputs as it declares, all like its inputs, and checks nothing."""

    tensor: Value

    def outputs_of(self, spec: OpSpec, /, *values: Any, **named: Any) -> list[Value]:
        return [self.tensor] * len(spec.outputs)


def _found_count(body: Body, fields: dict[str, Any]) -> int:
    """Return how many values the function gives for the first stand-ins that it takes, or 1."""
    usual = {kind: value for _, kind, value in _KINDS.values()}
    declared = (argument for field in _LISTS for argument in fields[field])
    arguments = {a["name"]: a.get("default", usual[a["kind"]]) for a in declared}
    for tensor in _stand_ins():
        inputs = {x["name"]: (tensor,) * 2 if x["variadic"] else tensor for x in fields["inputs"]}
        # Whatever is wrong with it is reported by a real call, with that call's types.
        with suppress(Exception):
            result = body.call(inputs | arguments)
            return len(result) if isinstance(result, tuple) else 1
    return 1


def _stand_ins() -> Iterator[Value]:
    tracer = _Lenient(Vocabulary.of(None))
    for dtype in ("float32", "int64"):
        for rank in (2, 1, 3, 4, 5, 0):
            tracer.tensor = Value(tracer, None, (12,) * rank, BY_NAME[dtype])
            yield tracer.tensor
