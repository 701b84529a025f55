"""Turns a symbolic size into a node, which has its value in each run."""

from collections.abc import Sequence
from functools import reduce
from itertools import chain
from typing import Any

from opreg.errors import ArgumentError
from opreg.program.call import ancestors
from opreg.shapes.symbolic import sympy, unwrap
from opreg.spec.tracer import Value


class Sizes:
    """Reads each size from a shape, and by choice from one that a run needs anyway."""

    def __init__(self, assembly: Any, operands: Sequence[Value]) -> None:
        self._assembly, self._operands, self._ops = assembly, operands, assembly.ops

    def scalar(self, size: Any) -> Any:
        """Return an int64 node, or a float64 one if the size is not whole."""
        return self._node(_plain(size))

    def vector(self, sizes: Sequence[Any]) -> Any:
        """Return an int64 node with these sizes in it."""
        plain = tuple(map(_plain, sizes))
        for x in self._operands:
            if x.shape and tuple(map(_plain, x.shape)) == plain:
                return self._assembly.shape_of(x)
        return self._ops.concat([self._ops.reshape(self._node(size), [1]) for size in plain], 0)

    def _node(self, size: Any) -> Any:
        ops, library = self._ops, sympy()
        if size.is_number:
            return self._assembly.constant(int(size) if size.is_Integer else float(size))
        if (found := self._dim(size)) is not None:
            return found
        if isinstance(size, library.floor):
            above, below = library.fraction(library.together(size.args[0]))
            return (self._node(above) // self._node(below)).astype("int64")
        if isinstance(size, library.ceiling):
            return -self._node(library.floor(-size.args[0], evaluate=False))
        joins = {
            library.Add: ops.add,
            library.Mul: ops.multiply,
            library.Pow: ops.Pow,
            library.Mod: ops.floormod,
            library.Max: ops.maximum,
            library.Min: ops.minimum,
        }
        if size.func not in joins:
            raise ArgumentError(f"the size {size} is that of no node in this graph")
        dtype = "int64" if size.is_integer else "float64"
        return reduce(joins[size.func], (self._node(part).astype(dtype) for part in size.args))

    def _dim(self, size: Any) -> Any:
        """Return a node for a size that some shape has, unless it is better worked out."""
        calls = (
            c
            for get in (lambda: ancestors(self._operands), lambda: self._assembly.calls)
            for c in get()
        )
        anywhere = size.is_Symbol or size.has(sympy().Piecewise, sympy().Max, sympy().Min)
        for x in chain(
            self._operands, (y for call in calls for y in call.outputs) if anywhere else ()
        ):
            for axis, dim in enumerate(x.shape or ()):
                if not isinstance(dim, int) and _plain(dim) == size:
                    return self._ops.gather(self._assembly.shape_of(x), axis)
        return None


def _plain(size: Any) -> Any:
    """Return a size in symbols that are known to be whole, however it came."""
    expression = sympy().sympify(unwrap(size))
    whole = {
        s: sympy().Symbol(s.name, integer=True, nonnegative=True) for s in expression.free_symbols
    }
    return expression.xreplace(whole)
