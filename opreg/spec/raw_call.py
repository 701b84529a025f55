"""A call as its caller spelled it, before positions are turned into names."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from opreg.dtypes import Array
from opreg.errors import ArgumentTypeError


class RawCall(NamedTuple):
    """ND4J's lists, and the arguments given by name.

    Where ND4J is irregular, a spec's `positional` function rewrites one of these into the regular
    form, in which every list follows the spec's order.

    >>> call, axes = RawCall(inputs=(np.ones(3), np.array([0]))).take_integers(1, "axes")
    >>> len(call.inputs), axes
    (1, (0,))
    """

    inputs: tuple[Any, ...] = ()
    iargs: tuple[Any, ...] = ()
    targs: tuple[Any, ...] = ()
    bargs: tuple[Any, ...] = ()
    named: Mapping[str, Any] = {}

    def take_integers(self, index: int, name: str) -> tuple["RawCall", tuple[int, ...] | None]:
        """Return the call without this input, and the input's values; None if it is not there."""
        call, tensor = self._take(index, name, (0, 1), "a list")
        return call, None if tensor is None else tuple(tensor.ravel().tolist())

    def name_pairs(self, index: int, name: str) -> "RawCall":
        """Return the call with this input, a matrix of integers, as the argument of this name."""
        call, tensor = self._take(index, name, (2,), "a matrix")
        return call if tensor is None else call._replace(named={**call.named, name: tensor})

    def _take(
        self, index: int, name: str, ranks: tuple[int, ...], what: str
    ) -> tuple["RawCall", Array | None]:
        if index >= len(self.inputs):
            return self, None
        tensor = self.inputs[index]
        if not isinstance(tensor, np.ndarray):
            raise ArgumentTypeError(f"the values of {name} are needed: give an array, or {name}=")
        if tensor.ndim not in ranks or (tensor.size and tensor.dtype.kind not in "iu"):
            raise ArgumentTypeError(
                f"{name} (input {index}) must be {what} of integers,"
                f" but it is {tensor.dtype}{list(tensor.shape)}"
            )
        if name in self.named:
            raise ArgumentTypeError(f"{name} is given both as input {index} and by name")
        return self._replace(inputs=self.inputs[:index] + self.inputs[index + 1 :]), tensor
