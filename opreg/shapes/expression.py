"""The expression language of specs: a small subset of Python, parsed here and never eval'd."""

import ast
from collections.abc import Iterator
from typing import Any

from opreg.dtypes import INT64_MAX
from opreg.errors import OpError, SpecError
from opreg.shapes.interpreter import (
    BINARY,
    COMPARISONS,
    MAX_DEPTH,
    TENSOR_BINARY,
    Functions,
    Interpreter,
    Scope,
)

MAX_LENGTH = 1000

_SYNTAX = (
    *(ast.Constant, ast.Name, ast.Attribute, ast.Subscript, ast.Slice, ast.List, ast.Tuple),
    *(ast.Starred, ast.Call, ast.keyword, ast.IfExp, ast.BoolOp, ast.Compare, ast.BinOp),
    *(ast.UnaryOp, ast.Load, ast.And, ast.Or, ast.Not, ast.USub, *BINARY, *COMPARISONS),
)
# What an expression on tensors may have as well.
_TENSOR_SYNTAX = (ast.Invert, *TENSOR_BINARY)
METHODS = ("astype", "max", "mean", "min", "reshape", "sum")


class Expression:
    """An expression whose syntax and limits have been checked.

    >>> Expression("[N, C * block**2]").evaluate({"N": 1, "C": 3, "block": 2}, {})
    (1, 12)
    """

    def __init__(self, text: str, on_tensors: bool = False) -> None:
        self.text = text.strip()
        self.tree = _parse(self.text)
        nodes = list(_walk(self.tree))
        for node in nodes:
            if not (on_tensors and _is_for_tensors(node)):
                _check_syntax(node)
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        names = sorted((n for n in nodes if isinstance(n, ast.Name)), key=lambda n: n.col_offset)
        self.functions = tuple(dict.fromkeys(n.id for n in names if n in called))
        self.reads = self.names = tuple(dict.fromkeys(n.id for n in names if n not in called))
        for node in nodes:
            _check_constant_arithmetic(node)

    def evaluate(self, scope: Scope, functions: Functions) -> Any:
        """Return the value, with lists as tuples."""
        return Interpreter(scope, functions).value(self.tree)

    def __repr__(self) -> str:
        return self.text


def _parse(text: str) -> ast.expr:
    if len(text) > MAX_LENGTH:
        raise SpecError(f"an expression may have {MAX_LENGTH} characters, but one has {len(text)}")
    try:
        # The brackets let an expression run over several lines.
        return ast.parse(f"({text}\n)", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise SpecError(f"cannot parse {text!r}: {getattr(error, 'msg', error)}") from None


def _walk(node: ast.AST, depth: int = 1) -> Iterator[ast.AST]:
    if depth > MAX_DEPTH and isinstance(node, ast.expr):
        raise SpecError(f"an expression may nest {MAX_DEPTH} levels deep, but one goes deeper")
    yield node
    for child in ast.iter_child_nodes(node):
        yield from _walk(child, depth + 1)


def _is_for_tensors(node: ast.AST) -> bool:
    match node:
        case ast.Constant(value=value):
            return value is Ellipsis
        case ast.Attribute(attr=attribute):
            return attribute[0] != "_"
        case ast.Call(func=ast.Attribute(attr=method), keywords=keywords):
            return method in METHODS and all(k.arg for k in keywords)
    return isinstance(node, _TENSOR_SYNTAX)


def _check_syntax(node: ast.AST) -> None:
    match node:
        case ast.Constant(value=int(number)) if number > INT64_MAX:
            raise SpecError(f"{number} overflows int64")
        case ast.Constant(value=value):
            allowed = value is None or isinstance(value, int | float | str)
        case ast.Attribute(value=owner, attr=attribute):
            allowed = isinstance(owner, ast.Name | ast.Subscript) and attribute[0] != "_"
        case ast.Call(func=function, keywords=keywords):
            allowed = isinstance(function, ast.Name) and all(k.arg for k in keywords)
        case _:
            allowed = isinstance(node, _SYNTAX)
    if not allowed:
        shown = ast.unparse(node) or f"the operator {type(node).__name__}"
        raise SpecError(f"{shown} is not allowed in an expression")


def _check_constant_arithmetic(node: ast.AST) -> None:
    """Refuse `9**9**9` and `1 // 0` when the spec loads, rather than at a call."""
    if isinstance(node, ast.BinOp) and not any(isinstance(n, ast.Name) for n in ast.walk(node)):
        try:
            Interpreter({}, {}).value(node)
        except (OpError, ArithmeticError, LookupError, TypeError) as error:
            raise SpecError(f"cannot work out {ast.unparse(node)}: {error}") from None
