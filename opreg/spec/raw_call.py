"""A call as its caller spelled it, before positions are turned into names."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from opreg.dtypes import Array, kind_of
from opreg.errors import ArgumentTypeError
from opreg.spec.arguments import Argument


class RawCall(NamedTuple):
    """ND4J's lists, and the arguments given by name.

    Where ND4J is irregular, a spec's `positional` function rewrites one of these into the regular
    form, in which every list follows the spec's order; or it names the op that the call is for.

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
        call, tensor = self._take(index, name, (0, 1), "a list of integers")
        return call, None if tensor is None else tuple(tensor.ravel().tolist())

    def take_number(self, index: int, name: str) -> tuple["RawCall", float | None]:
        """Return the call without this input, and its one value; None if it is not there."""
        call, tensor = self._take(index, name, (0, 1), "one number", "biuf")
        if tensor is not None and tensor.size != 1:
            raise ArgumentTypeError(
                f"{name} (input {index}) must be one number, but it has {tensor.size}"
            )
        return call, None if tensor is None else tensor.item()

    def name_pairs(self, index: int, name: str) -> "RawCall":
        """Return the call with this input, a matrix of integers, as the argument of this name."""
        call, tensor = self._take(index, name, (2,), "a matrix of integers")
        return call if tensor is None else call._replace(named={**call.named, name: tensor})

    def _take_argument(self, index: int, argument: Argument) -> tuple["RawCall", Any]:
        if argument.kind == "pairs":
            return self._take(index, argument.name, (2,), "a matrix of integers")
        is_list = argument.kind in ("pair", "axes", "ints")
        return (self.take_integers if is_list else self.take_number)(index, argument.name)

    def _take(
        self, index: int, name: str, ranks: tuple[int, ...], what: str, kinds: str = "iu"
    ) -> tuple["RawCall", Array | None]:
        if index >= len(self.inputs):
            return self, None
        tensor = self.inputs[index]
        if not isinstance(tensor, np.ndarray):
            raise ArgumentTypeError(f"the values of {name} are needed: give an array, or {name}=")
        if tensor.ndim not in ranks or (tensor.size and kind_of(tensor.dtype) not in kinds):
            raise ArgumentTypeError(
                f"{name} (input {index}) must be {what},"
                f" but it is {tensor.dtype}{list(tensor.shape)}"
            )
        if name in self.named:
            raise ArgumentTypeError(f"{name} is given both as input {index} and by name")
        return self._replace(inputs=self.inputs[:index] + self.inputs[index + 1 :]), tensor
