"""Evaluates a checked expression over ints, symbolic dims or tensors alike."""

import ast
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from opreg.dtypes import INT64_MAX, INT64_MIN
from opreg.errors import ShapeError
from opreg.shapes.dims import all_of, any_of, choose, equal, negate
from opreg.shapes.symbolic import Symbolic, Undecided

Scope: TypeAlias = Mapping[str, Any]
Functions: TypeAlias = Mapping[str, Callable[..., Any]]

MAX_DEPTH = 32
MAX_EXPONENT = 64
MAX_ITEMS = 1024

BINARY: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}
TENSOR_BINARY: dict[type, Callable[[Any, Any], Any]] = {
    ast.MatMult: operator.matmul,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}
_OPERATORS = BINARY | TENSOR_BINARY
COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: equal,
    ast.NotEq: lambda a, b: negate(equal(a, b)) if isinstance(a, tuple) else a != b,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda a, items: any_of(equal(a, item) for item in items),
    ast.NotIn: lambda a, items: all_of(negate(equal(a, item)) for item in items),
}


class Interpreter:
    """Gives the nodes of an expression their values in one scope."""

    def __init__(self, scope: Scope, functions: Functions) -> None:
        self._scope = scope
        self._functions = functions

    def value(self, node: ast.expr | None) -> Any:
        """Return the node's value, or None for a bound that a slice leaves out."""
        match node:
            case ast.Name(id=name):
                return self._scope[name]
            case ast.Constant(value=constant):
                return constant
            case ast.Attribute(value=owner, attr=attribute):
                return getattr(self.value(owner), attribute)
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return self.items(items)
            case ast.BinOp():
                return self._arithmetic(node)
            case ast.Call(func=called, args=items, keywords=keywords):
                is_method = not isinstance(called, ast.Name)
                function = self.value(called) if is_method else self._functions[called.id]  # type: ignore[attr-defined]
                named = {str(keyword.arg): self.value(keyword.value) for keyword in keywords}
                return function(*self._spread(items), **named)
            case ast.Subscript(value=items_node, slice=index):
                owner, place = self.value(items_node), self.value(index)
                return owner[list(place) if isinstance(index, ast.List) else place]
            case ast.Slice(lower=lower, upper=upper, step=step):
                return slice(self.value(lower), self.value(upper), self.value(step))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -self.value(operand)
            case ast.UnaryOp(op=ast.Invert(), operand=operand):
                return ~self.value(operand)
            case ast.UnaryOp(operand=operand):
                return negate(self.value(operand))
            case ast.BoolOp(op=op, values=parts):
                return self._logic(parts, isinstance(op, ast.And))
            case ast.Compare():
                results = self._comparisons(node)
                return next(results) if len(node.ops) == 1 else all_of(results)
            case ast.IfExp(test=test, body=if_true, orelse=if_false):
                condition = self.value(test)
                if isinstance(condition, Undecided):
                    return _choose(condition, self.value(if_true), self.value(if_false))
                return self.value(if_true if condition else if_false)
        return None

    def items(self, nodes: Iterable[ast.expr]) -> tuple[Any, ...]:
        """Return the values of a list's items, with each `*starred` one spread out."""
        values = self._spread(nodes)
        if tuple in map(type, values):
            check_length(_count_items(values, 1))
        return tuple(values)

    def _spread(self, nodes: Iterable[ast.expr]) -> list[Any]:
        values: list[Any] = []
        for node in nodes:
            values += (
                self.value(node.value) if isinstance(node, ast.Starred) else [self.value(node)]
            )
            check_length(len(values))
        return values

    def _arithmetic(self, node: ast.BinOp) -> Any:
        left, right = self.value(node.left), self.value(node.right)
        if isinstance(left, tuple | str) or isinstance(right, tuple | str):
            raise TypeError(f"{ast.unparse(node)} needs numbers; join lists as [*a, *b]")
        runs_away = (
            isinstance(node.op, ast.Pow)
            and isinstance(right, int)
            and right > MAX_EXPONENT
            and isinstance(left, int)
            and abs(left) > 1
        )
        try:
            result = None if runs_away else _OPERATORS[type(node.op)](left, right)
        except ZeroDivisionError:
            raise ShapeError(f"{ast.unparse(node)} divides by zero") from None
        if runs_away or (isinstance(result, int) and not INT64_MIN <= result <= INT64_MAX):
            raise ShapeError(f"{ast.unparse(node)} overflows int64")
        return result

    def _logic(self, parts: list[ast.expr], is_and: bool) -> Any:
        """As in Python, `and` and `or` give one of their operands."""
        first = self.value(parts[0])
        if len(parts) == 1:
            return first
        if isinstance(first, Undecided):
            return (all_of if is_and else any_of)([first, self._logic(parts[1:], is_and)])
        if isinstance(first, Symbolic):
            stops = first == 0 if is_and else first != 0
            return choose(stops, first, self._logic(parts[1:], is_and))
        return self._logic(parts[1:], is_and) if bool(first) == is_and else first

    def _comparisons(self, node: ast.Compare) -> Iterator[Any]:
        left = self.value(node.left)
        for op, right in zip(node.ops, map(self.value, node.comparators), strict=True):
            yield COMPARISONS[type(op)](left, right)
            left = right


def check_length(count: int) -> None:
    """Refuse a list of this many items if that is too many."""
    if count > MAX_ITEMS:
        raise ShapeError(f"a list in an expression may have {MAX_ITEMS} items at most")


def _count_items(items: Iterable[Any], depth: int) -> int:
    """Count those of inner lists too: a few lets, each with the last one twice, hold billions."""
    if depth > MAX_DEPTH:
        raise ShapeError(f"lists in an expression may nest {MAX_DEPTH} levels deep")
    return sum(_count_items(item, depth + 1) or 1 if type(item) is tuple else 1 for item in items)


def _choose(condition: Undecided, if_true: Any, if_false: Any) -> Any:
    if not isinstance(if_true, tuple):
        return choose(condition, if_true, if_false)
    if len(if_true) != len(if_false):
        raise ShapeError(f"the rank depends on whether {condition}, which is not yet known")
    return tuple(choose(condition, a, b) for a, b in zip(if_true, if_false, strict=True))
