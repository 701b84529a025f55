"""The SpaceToDepth layer."""

from copy import deepcopy
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, StrictInt

from opreg import ops
from opreg.base.workspace import allocate
from opreg.dtypes import BY_NAME, Array, is_float
from opreg.errors import DTypeError, ShapeError, about
from opreg.layers.layer import DataFormat, Layer, Settings, as_epsilon
from opreg.shapes.dims import show_shape
from opreg.shapes.tensor_type import TensorType
from opreg.spec.inference import infer
from opreg.spec.operands import as_array


class _Settings(Settings):
    block_size: Annotated[StrictInt, Field(ge=1, lt=2**31)]
    data_format: DataFormat
    keep_probability: Annotated[float, Field(gt=0, le=1, strict=True)]
    seed: Annotated[StrictInt, Field(ge=0)] | None


class _Memory(NamedTuple):
    output_shape: tuple[int, ...]
    kept: Array | None


class SpaceToDepth(Layer[_Settings, _Memory]):
    """Moves each block of pixels into the channel axis.

    In training, each input is kept with `keep_probability` and scaled by its inverse, or else
    dropped. `seed` makes that repeatable.

    >>> layer = SpaceToDepth(block_size=2)
    >>> y = layer.activate(np.ones((1, 3, 4, 4)))
    >>> y.shape, layer.backprop_gradient(y).shape
    ((1, 12, 2, 2), (1, 3, 4, 4))
    """

    def __init__(
        self,
        block_size: int,
        data_format: str = "NCHW",
        *,
        keep_probability: float = 1.0,
        seed: int | None = None,
    ) -> None:
        fields: dict[str, Any] = {
            "block_size": block_size,
            "data_format": data_format,
            "keep_probability": keep_probability,
            "seed": seed,
        }
        with about("SpaceToDepth"):
            super().__init__(_Settings(**fields))
        self._random = np.random.default_rng(seed)

    def activate(
        self, x: ArrayLike, mask: ArrayLike | None = None, training: bool = False
    ) -> Array:
        """Return the output. The mask is not used, and x is never changed."""
        self._memory = None
        with about("SpaceToDepth"):
            array, kept = as_array(x), None
            self._check_rank(array.shape)
            if training and self.settings.keep_probability < 1:
                draws = self._random.random(out=allocate(array.shape, BY_NAME["float64"]))
                kept = ops.greater(self.settings.keep_probability, draws)
            y = ops.space_to_depth(self._drop(array, kept), *self._arguments())
        self._memory = _Memory(y.shape, kept)
        return y

    def backprop_gradient(self, epsilon: ArrayLike) -> Array:
        """Return the gradient at the last input, in the dtype of the one at the output."""
        with about("SpaceToDepth"):
            output_shape, kept = self._recall()
            dx = ops.depth_to_space(as_epsilon(epsilon, [output_shape]), *self._arguments())
            return self._drop(dx, kept)

    def output_type(self, input_type: TensorType) -> TensorType:
        """Return the type that `activate` gives for this one."""
        with about("SpaceToDepth"):
            self._check_rank(input_type.shape)
            return infer("space_to_depth", [input_type], self._arguments())[0]

    def output_mask(self, mask: Any) -> Any:
        """Return the mask for the next layer: the same one."""
        return mask

    def __getstate__(self) -> dict[str, Any]:
        # A copy's draws leave the original's as they were.
        return vars(self) | {"_random": deepcopy(self._random)}

    def _arguments(self) -> tuple[int, Any]:
        return self.settings.block_size, self.settings.data_format

    def _check_rank(self, shape: tuple[Any, ...]) -> None:
        if len(shape) != 4:
            raise ShapeError(
                f"x must have shape {show_shape(self.settings.data_format)}, but it has rank"
                f" {len(shape)}: {show_shape(shape)}"
            )

    def _drop(self, array: Array, kept: Array | None) -> Array:
        if kept is None:
            return array
        if not is_float(array.dtype):
            raise DTypeError(f"dropout needs floats, but got {array.dtype}")
        return ops.where(kept, ops.divide(array, self.settings.keep_probability), 0)
