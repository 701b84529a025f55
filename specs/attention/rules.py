"""Rules of attention."""

from typing import Any

from opreg.shapes import Shape


def spread(ops: Any, mask: Any, keys: Any) -> Any:
    """Return the mask as it broadcasts against the keys."""
    return ops.unsqueeze(mask, [*range(1, keys.rank - 1)])


def harmless(ops: Any, keys: Any, mask: Any) -> Any:
    """Return keys or values with 0 for whatever is masked out and not finite."""
    if mask is None:
        return keys
    return ops.where(spread(ops, mask, keys) | ops.isfinite(keys), keys, 0)


def projected(w: Any, x: Any) -> Any:
    """Return [N, H, P, T] from weights [H, P, F] and steps [N, F, T]."""
    heads, size, features = w.shape
    product = w.reshape(heads * size, features) @ x
    return product.reshape(x.shape[0], heads, size, x.shape[2])


def in_order(shape: Shape, order: tuple[int, ...]) -> Shape:
    """Return a shape with its axes in an order."""
    return tuple(shape[axis] for axis in order)
