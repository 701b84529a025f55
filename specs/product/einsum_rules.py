"""Rules of einsum. A term is a string with a label for each axis; those of `...` are digits."""

import math
import re
from collections.abc import Sequence
from typing import Any

from opreg.errors import ArgumentError, ShapeError, brief
from opreg.shapes import Dim, Shape, Tensor, broadcast, require

_TERM = re.compile(r"[a-zA-Z]*(\.\.\.)?[a-zA-Z]*")
_DIGITS = "76543210"


def _parsed(arrays: Sequence[Tensor], equation: str) -> tuple[list[str], str]:
    """Return the term of each array, and that of the result."""
    left, arrow, right = "".join(equation.split()).partition("->")
    written, terms = left.split(","), []
    if len(written) != len(arrays) or not all(
        len(term) < 20 and _TERM.fullmatch(term) for term in (*written, right)
    ):
        raise ArgumentError(f"{brief(equation)} is not an equation for {len(arrays)} array(s)")
    for term, x in zip(written, arrays, strict=True):
        spare = max(x.rank - len(term.replace("...", "")), 0)
        terms.append(term.replace("...", _DIGITS[len(_DIGITS) - spare :]))
        if len(terms[-1]) != x.rank:
            raise ShapeError(f"{term!r} does not fit an array of rank {x.rank}")
    labels = "".join(terms)
    if not arrow:
        right = "..." + "".join(sorted(c for c in labels if c.isalpha() and labels.count(c) == 1))
    result = right.replace("...", "".join(c for c in _DIGITS if c in labels))
    if len(set(result)) < len(result) or not set(result) <= set(labels):
        raise ArgumentError("each of the result's letters must come once, and be an input's")
    return terms, result


def _sizes(arrays: Sequence[Tensor], terms: Sequence[str]) -> dict[str, Dim]:
    sizes: dict[str, Dim] = {}
    for x, term in zip(arrays, terms, strict=True):
        for label, n in zip(term, x.shape, strict=True):
            require(n == x.shape[term.index(label)], f"the axes {label} of one array must be equal")
            (sizes[label],) = broadcast((sizes.get(label, 1),), (n,))
    return sizes


def result_shape(arrays: Sequence[Tensor], equation: str) -> Shape:
    """Return the shape that the equation gives."""
    terms, result = _parsed(arrays, equation)
    sizes = _sizes(arrays, terms)
    return tuple(sizes[label] for label in result)


def contracted(ops: Any, arrays: Sequence[Any], equation: str) -> Any:
    """Return the result, by one batched product for each array after the first."""
    terms, result = _parsed(arrays, equation)
    sizes = _sizes(arrays, terms)

    def ordered(x: Any, term: str, wanted: str) -> Any:
        return x if term == wanted else ops.permute(x, [*map(term.index, wanted)])

    def grouped(x: Any, term: str, *groups: str) -> Any:
        shape = [math.prod(sizes[label] for label in group) for group in groups]
        return ordered(x, term, "".join(groups)).reshape(shape)

    def trimmed(x: Any, term: str, needed: str) -> tuple[Any, str]:
        """Return an array at full size, with no repeated label and none that is not needed."""
        while repeated := next((c for c in term if term.count(c) > 1), ""):
            pair = [at for at, c in enumerate(term) if c == repeated][:2]
            rest = [at for at in range(len(term)) if at not in pair]
            x = ops.matrix_diag_part(ops.permute(x, rest + pair))
            term = "".join(term[at] for at in rest) + repeated
        x = ops.broadcast_to(x, [sizes[label] for label in term])
        summed = [at for at, label in enumerate(term) if label not in needed]
        return ops.reduce_sum(x, summed) if summed else x, _among(term, needed)

    y, held = trimmed(arrays[0], terms[0], "".join([*terms[1:], result]))
    for at in range(1, len(arrays)):
        later = "".join([*terms[at + 1 :], result])
        x, term = trimmed(arrays[at], terms[at], held + later)
        shared = _among(held, term)
        batch, summed = _among(shared, later), _without(shared, later)
        rows, columns = _without(held, shared), _without(term, shared)
        y = ops.matmul(
            grouped(y, held, batch, rows, summed), grouped(x, term, batch, summed, columns)
        )
        held = batch + rows + columns
        y = y.reshape([sizes[label] for label in held])
    return ordered(y, held, result)


def _among(term: str, others: str) -> str:
    return "".join(label for label in term if label in others)


def _without(term: str, others: str) -> str:
    return "".join(label for label in term if label not in others)
