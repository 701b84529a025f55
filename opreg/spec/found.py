"""Sizes that only a run finds. Until then each is a symbol of its own."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from opreg.errors import KernelError
from opreg.shapes.symbolic import Symbolic, Symbols, is_size, sympy, unwrap, wrap
from opreg.shapes.tensor_type import Tensor, TensorType

# By SymPy's symbol for a size, what it turned out to be: a number, or another tracer's symbol.
Sizes: TypeAlias = Mapping[Any, Any]


class Found(NamedTuple):
    """One such size, which is the whole of some dim of an output, and the most that it may be."""

    name: str
    dim: Symbolic
    most: Any = None

    def check(self, size: int) -> None:
        """Refuse a size that the spec does not allow."""
        if size < 0 or (self.most is not None and size > self.most):
            problem = "no size is negative" if size < 0 else f"its max is {self.most}"
            raise KernelError(f"the kernel found {self.name} = {size}, but {problem}")


def fresh_dim() -> Symbolic:
    """Return a symbol that no other size has."""
    dim: Symbolic = Symbols().enter(TensorType([None], "bool").shape[0])
    return dim


def symbols_in(dim: Any) -> set[Any]:
    """Return the symbols that a dim is made of."""
    return dim.expression.free_symbols if isinstance(dim, Symbolic) else set()


def with_sizes(value: Any, sizes: Sizes) -> Any:
    """Return a dim, a tensor, an argument or a tuple of those with these sizes put in."""
    if type(value) is tuple:
        return tuple([with_sizes(item, sizes) for item in value])
    if isinstance(value, Tensor):
        return Tensor(with_sizes(value.shape, sizes), value.dtype)
    if not symbols_in(value) & sizes.keys():
        return value
    if any(hasattr(size, "__sym_max__") for size in sizes.values()):  # they are PyTorch's
        return sympy().lambdify([*sizes], value.expression, "math")(*sizes.values())
    known = {symbol: sympy().sympify(_entered(size)) for symbol, size in sizes.items()}
    result = value.expression.xreplace(known)
    return float(result) if result.is_number and not result.is_Integer else wrap(result)


def _entered(size: Any) -> Any:
    return unwrap(Symbols().enter(size) if is_size(size) and type(size) is not Symbolic else size)
