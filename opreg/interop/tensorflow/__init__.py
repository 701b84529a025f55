"""Reads a frozen TensorFlow graph, and runs any op in TensorFlow.

Reading needs the `tensorflow` extra, but not TensorFlow.
"""

from collections.abc import Callable
from typing import Any

from opreg.errors import needing_extra
from opreg.spec.registry import Registry

with needing_extra("tensorflow"):
    from opreg.interop.tensorflow.importer import load

__all__ = ["load", "op"]


def op(name: str, *, registry: Registry | None = None) -> Callable[..., Any]:
    """Return the op as a function of tensors, for eager code and `tf.function`.

    >>> op("reduce_norm2")([3.0, 4.0]).numpy()
    np.float64(5.0)
    """
    from opreg.interop.tensorflow.calls import bridged  # late, as it imports TensorFlow

    return bridged(name, registry, op)
