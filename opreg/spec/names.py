"""The names that a spec defines: what each stands for, and whether its rules use them rightly."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from opreg.dtypes import BY_NAME, GROUPS
from opreg.errors import SpecError, about, did_you_mean
from opreg.shapes.dims import Condition, Dim, Pairs, Shape
from opreg.shapes.expression import METHODS, Expression
from opreg.shapes.functions import FUNCTIONS
from opreg.shapes.pattern import Pattern, read_pattern
from opreg.spec.body import Body
from opreg.spec.c_names import check_c_names
from opreg.spec.fields import Rule
from opreg.spec.tensors import Input, Output

if TYPE_CHECKING:
    from opreg.spec.model import OpSpec

# What a name holds. A kernel is handed all but the last.
Holds: TypeAlias = Literal["int", "real", "ints", "pairs", "reals", "text", "other"]

# In the shape of a counted output, which of its arrays is meant; unless the spec takes this name.
INDEX = "index"

_RESERVED = frozenset("out registry iargs targs bargs self".split()).union(BY_NAME)
# A function that is an op's whole definition has no rules and no C, and may use these.
_RESERVED_FOR_RULES = frozenset(
    """grad ops elem asm auto case char const default do double enum extern false float goto inline
    int long register restrict short signed sizeof static struct switch true typedef typeof union
    unsigned void volatile NULL linux unix""".split()
).union(GROUPS)
_ATTRIBUTES: dict[str, Holds] = {"shape": "ints", "rank": "int", "size": "int", "dtype": "other"}
_OF_TENSORS = (*_ATTRIBUTES, "ndim", "T", *METHODS)
_ARGUMENTS: dict[str, Holds] = {
    **dict.fromkeys(("int", "axis", "flag"), "int"),
    **dict.fromkeys(("pair", "axes", "ints"), "ints"),
    "real": "real",
    "pairs": "pairs",
    "reals": "reals",
    "text": "text",
}
_RETURNS: list[tuple[tuple[Any, ...], Holds]] = [
    ((int, bool, Dim, Condition, "int", "bool", "Dim"), "int"),
    ((float, "float"), "real"),
    ((Shape, tuple[int, ...], "Shape", "tuple[int, ...]"), "ints"),
    ((Pairs, "Pairs"), "pairs"),
]


class Names:
    """A spec's symbol table."""

    def __init__(self, spec: OpSpec) -> None:
        self._spec = spec
        has_more = spec.kernel or spec.platform_kernels or spec.gradient
        self._is_only_a_function = bool(spec.body and spec.body.function and not has_more)
        self.functions = FUNCTIONS | (spec.rules.functions if spec.rules else {})
        self.holds: dict[str, Holds] = dict.fromkeys(BY_NAME, "other")
        self.patterns: dict[tuple[str, str | None], Pattern] = {}
        # The dims that input shapes name, then the lets.
        self.derived: list[str] = []
        for name in (*spec.types, *(x.name for x in spec.inputs), *(y.name for y in spec.outputs)):
            self._define(name, "other")
        for argument in (*spec.iargs, *spec.targs, *spec.bargs, *spec.args):
            self._define(argument.name, _ARGUMENTS.get(argument.kind, "other"))
        self._define_dims()
        for name, rule in spec.let.items():
            with about(f"let.{name}"):
                self._check(rule, self._visible())
                self._define(name, self._holds(rule))
                self.derived.append(name)
        for name in spec.dynamic:
            with about(f"dynamic.{name}"):
                self._define(name, "int")

    def check_rules(self) -> None:
        """Raise SpecError for the first rule that uses a name wrongly."""
        spec, visible = self._spec, self._visible()
        dtypes = [
            *spec.types,
            *BY_NAME,
            *(n for n, a in spec.arguments.items() if a.kind == "dtype"),
        ]
        rules = [(f"{a.name}.otherwise", a.otherwise, visible) for a in spec.arguments.values()]
        rules += [(f"{a.name}.length", a.length, visible) for a in spec.arguments.values()]
        rules += [(f"require[{i}].that", r.that, visible) for i, r in enumerate(spec.require)]
        rules += [(f"outputs[{i}].type", o.type, dtypes) for i, o in enumerate(spec.outputs)]
        rules += [(f"outputs[{i}].count", o.count, visible) for i, o in enumerate(spec.outputs)]
        rules += [(f"dynamic.{name}.max", dim.max, visible) for name, dim in spec.dynamic.items()]
        rules += [(f"draw.{name}.below", draw.below, visible) for name, draw in spec.draw.items()]
        tensors = [*(x.name for x in spec.inputs), *(y.name for y in spec.outputs)]
        for name, axes in spec.independent.items() if spec.independent != "all" else ():
            if name not in tensors:
                raise SpecError(
                    f"independent: {name!r} is not a tensor{did_you_mean(name, tensors)}"
                )
            rules.append((f"independent.{name}", axes, visible))
        traits = spec.traits
        rules.append(("traits.reorders", traits.reorders, visible))
        rules.append(("traits.slices", traits.slices, visible))
        for table in ("channels_last", "epilogue"):
            rules += [
                (f"traits.{table}.{n}", r, visible) for n, r in getattr(traits, table).items()
            ]
        for kernel in filter(None, (spec.kernel, *spec.platform_kernels)):
            rules += [("kernel.when", kernel.when, visible), ("kernel.elem", kernel.elem, dtypes)]
        for field, rule, known in rules:
            if rule:
                with about(field):
                    self._check(rule, known)
        for field in ("inputs", "outputs"):
            for index, tensor in enumerate(getattr(spec, field)):
                more = [*spec.dynamic, *[INDEX] * (tensor is spec.counted)] * (field == "outputs")
                with about(f"{field}[{index}].shape"):
                    for rule in _shape_rules(tensor).values():
                        self._check_shape(rule, [*visible, *more])
        for name in spec.dynamic.keys() - {dim for y in spec.outputs for dim in y.dims}:
            raise SpecError(f"dynamic.{name}: no output has this dim in its shape")
        inputs = [given.name for given in spec.inputs]
        for name in {*spec.tolerance.inputs} - {*inputs}:
            raise SpecError(f"tolerance: {name!r} is not an input{did_you_mean(name, inputs)}")
        for name, rule in spec.gradient.items():
            with about(f"gradient.{name}"):
                # What it calls are ops, which may be registered later.
                self._check_names(rule, [*self.holds, "grad", "ops"], _OF_TENSORS)
        forms = {f"prepared.{name}": rule for name, rule in traits.prepared.items()}
        for name, rule in (forms | {"formula": traits.formula}).items():
            with about(f"traits.{name}"):
                self._check_names(rule, [*visible, "ops"], _OF_TENSORS) if rule else None
        if spec.body:
            self._check_body(spec.body, visible)
        traits.check(inputs, spec.arguments, spec.let, len(spec.outputs))
        if any(kernel and kernel.has_c for kernel in (spec.kernel, *spec.platform_kernels)):
            check_c_names(spec)

    def _check_body(self, body: Body, visible: list[str]) -> None:
        known = [*visible, "ops"]
        for name, parameter in body.signature.parameters.items():
            if name not in visible and parameter.kind is not parameter.VAR_KEYWORD:
                raise SpecError(f"body: unknown name {name!r}{did_you_mean(name, visible)}")
        for name, rule in body.entries.items():
            with about(f"body.{name}"):
                if name in known:
                    raise SpecError(f"{name!r} is defined twice")
                self._check_names(rule, known, _OF_TENSORS)
                known.append(name)

    def _define(self, name: str, holds: Holds) -> None:
        if name in _RESERVED or (name in _RESERVED_FOR_RULES and not self._is_only_a_function):
            raise SpecError(f"{name!r} is reserved by opreg or by C; choose another name")
        if name in self.holds:
            raise SpecError(f"{name!r} is defined twice")
        if not name.isascii() or name[0] == "_":
            raise SpecError(f"{name!r} is not a name: use a letter, then letters, digits or _")
        self.holds[name] = holds

    def _define_dims(self) -> None:
        known = {*self.holds, *self._spec.let}
        for index, declared in enumerate(self._spec.inputs):
            earlier = [*self.derived]
            with about(f"inputs[{index}].shape"):
                for case, rule in _shape_rules(declared).items():
                    pattern = Pattern({})
                    if isinstance(rule, Expression):
                        pattern = read_pattern(rule, known, earlier)
                    self.patterns[declared.name, case] = pattern
                    for name, place in pattern.places.items():
                        if name not in self.derived:
                            self._define(name, "int" if isinstance(place, int) else "ints")
                            self.derived.append(name)

    def _visible(self) -> list[str]:
        later = [*(output.name for output in self._spec.outputs), *self._spec.dynamic]
        return [name for name in self.holds if name not in later]

    def _check_shape(self, rule: Rule, known: Collection[str]) -> None:
        self._check(rule, known)
        if not isinstance(rule, Expression):
            return
        if self._holds(rule) in ("int", "real"):
            raise SpecError(f"a shape must be a list; did you mean [{rule}]?")
        if any(self._node_holds(item) == "real" for item in getattr(rule.tree, "elts", ())):
            raise SpecError(f"the dims in {rule} must be integers; divide with //")

    def _check(self, rule: Rule, known: Collection[str]) -> None:
        self._check_names(rule, known)
        for name in rule.functions:
            if name not in self.functions:
                raise SpecError(f"unknown function {name!r}{did_you_mean(name, self.functions)}")
        for node in ast.walk(rule.tree) if isinstance(rule, Expression) else ():
            if isinstance(node, ast.Call) and not any(
                isinstance(a, ast.Starred) for a in node.args
            ):
                function = self.functions[ast.unparse(node.func)]
                try:
                    inspect.signature(function).bind(
                        *node.args, **{str(k.arg): k for k in node.keywords}
                    )
                except TypeError as error:
                    raise SpecError(f"{ast.unparse(node)}: {error}") from None

    def _check_names(
        self, rule: Rule, known: Collection[str], attributes: Collection[str] = _ATTRIBUTES
    ) -> None:
        for name in rule.names:
            if name not in known:
                own = ", ".join(known_name for known_name in known if known_name not in BY_NAME)
                hint = did_you_mean(name, known) or f"; the names here are {own}"
                raise SpecError(f"unknown name {name!r}{hint}")
        for node in ast.walk(rule.tree) if isinstance(rule, Expression) else ():
            if isinstance(node, ast.Attribute):
                owner = ast.unparse(node.value)
                outputs = self._spec.outputs[self._spec.shown]
                has = [o.name for o in outputs] if owner == "grad" else [*attributes]
                if node.attr not in has:
                    hint = did_you_mean(node.attr, has) or f"; it has {', '.join(has)}"
                    raise SpecError(f"{owner} has no {node.attr!r}{hint}")

    def _holds(self, rule: Rule) -> Holds:
        if isinstance(rule, Expression):
            return self._node_holds(rule.tree)
        return _returns(rule.function)

    def _node_holds(self, node: ast.expr) -> Holds:
        match node:
            case ast.Name(id=name):
                return self.holds.get(name, "int")  # only INDEX is not among them
            case ast.Constant(value=float()) | ast.BinOp(op=ast.Div()):
                return "real"
            case ast.Constant(value=int()) | ast.Compare() | ast.UnaryOp(op=ast.Not()):
                return "int"
            case ast.BoolOp(values=[*_, last]):
                return self._node_holds(last)
            case ast.List() | ast.Tuple():
                return "ints"
            case ast.Attribute(attr=attribute):
                return _ATTRIBUTES[attribute]
            case ast.Subscript(value=items, slice=index) if self._node_holds(items) == "ints":
                return "ints" if isinstance(index, ast.Slice) else "int"
            case ast.Subscript(value=items, slice=index) if self._node_holds(items) == "reals":
                return "reals" if isinstance(index, ast.Slice) else "real"
            case ast.UnaryOp(operand=operand):
                return self._node_holds(operand)
            case (
                ast.BinOp(left=a, right=b)
                | ast.IfExp(body=a, orelse=b)
                | ast.Call(func=ast.Name(id="min" | "max"), args=[a, b])
            ):
                both = {self._node_holds(a), self._node_holds(b)}
                return (
                    both.pop() if len(both) == 1 else "real" if both == {"int", "real"} else "other"
                )
            case ast.Call(func=ast.Name(id=name)):
                return _returns(self.functions[name])
        return "other"


def _shape_rules(tensor: Input | Output) -> dict[str | None, Rule]:
    if isinstance(tensor.shape, dict):
        return dict(tensor.shape.items())
    return {None: tensor.shape} if tensor.shape else {}


def _returns(function: Callable[..., Any]) -> Holds:
    annotation = inspect.signature(function).return_annotation
    return next((holds for spellings, holds in _RETURNS if annotation in spellings), "other")
