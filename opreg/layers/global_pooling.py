"""The GlobalPooling layer."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BeforeValidator, Field, StrictBool, StrictInt

from opreg import ops
from opreg.dtypes import Array
from opreg.errors import ShapeError, about
from opreg.layers.layer import DataFormat, Layer, Settings, as_epsilon
from opreg.shapes.dims import show_shape
from opreg.shapes.functions import reduce
from opreg.shapes.tensor_type import TensorType
from opreg.spec.inference import infer
from opreg.spec.operands import as_array

_SPATIAL_AXES = {3: "T", 4: "HW", 5: "DHW"}


class _Settings(Settings):
    pooling_type: Annotated[
        Literal["max", "avg", "sum", "pnorm"], BeforeValidator(lambda name: str(name).lower())
    ]
    pnorm: Annotated[StrictInt, Field(ge=1, lt=2**63)]
    pooling_dimensions: tuple[Annotated[StrictInt, Field(ge=-5, lt=5)], ...] | None
    collapse_dimensions: StrictBool
    data_format: DataFormat


class _Memory(NamedTuple):
    x: Array
    mask: Array | None


class GlobalPooling(Layer[_Settings, _Memory]):
    """Pools sequences, images or volumes, by default over all axes but batch and channels.

    `data_format` is "NCHW" for channels first and "NHWC" for channels last, at any rank. Without
    `collapse_dimensions`, the pooled axes stay, with size 1.

    >>> layer = GlobalPooling("avg")
    >>> layer.activate([[[1.0, 3.0, 8.0]]], mask=[[1, 1, 0]])
    array([[2.]])
    >>> layer.backprop_gradient([[1.0]])
    array([[[0.5, 0.5, 0. ]]])
    """

    def __init__(
        self,
        pooling_type: str = "max",
        *,
        pnorm: int = 2,
        pooling_dimensions: Sequence[int] | None = None,
        collapse_dimensions: bool = True,
        data_format: str = "NCHW",
    ) -> None:
        fields: dict[str, Any] = {
            "pooling_type": pooling_type,
            "pnorm": pnorm,
            "pooling_dimensions": pooling_dimensions,
            "collapse_dimensions": collapse_dimensions,
            "data_format": data_format,
        }
        with about("GlobalPooling"):
            super().__init__(_Settings(**fields))

    def activate(
        self, x: ArrayLike, mask: ArrayLike | None = None, training: bool = False
    ) -> Array:
        """Return the pooled values. Cells where the mask is 0 are left out.

        A sequence's mask is [N, T]. Any other has x's rank, with x's size or 1 along each axis.
        Both arrays are kept, not copied, for `backprop_gradient`.
        """
        self._memory = None
        with about("GlobalPooling"):
            array = as_array(x)
            arguments = self._arguments(array.shape)
            memory = _Memory(array, None if mask is None else self._aligned(as_array(mask), array))
            y = ops.global_pool(array, mask=memory.mask, **arguments)
        self._memory = memory
        return y

    def backprop_gradient(self, epsilon: ArrayLike) -> Array:
        """Return the gradient at the last input. Epsilon may have the pooled axes or not."""
        with about("GlobalPooling"):
            x, mask = self._recall()
            arguments = self._arguments(x.shape)
            axes = [axis % x.ndim for axis in arguments["axes"]]
            shapes: list[Any] = [reduce(x.shape, axes, keep_dims) for keep_dims in (False, True)]
            g = as_epsilon(epsilon, shapes)
            arguments["keep_dims"] = g.ndim == x.ndim
            return ops.global_pool_bp(x, g, mask=mask, **arguments)

    def output_type(self, input_type: TensorType) -> TensorType:
        """Return the type that `activate` gives for this one."""
        with about("GlobalPooling"):
            return infer("global_pool", [input_type], **self._arguments(input_type.shape))[0]

    def output_mask(self, mask: Any) -> None:
        """Return the mask for the next layer: none, since pooling has used it up."""

    def _layout(self, rank: int) -> str:
        spatial = _SPATIAL_AXES[rank]
        return f"NC{spatial}" if self.settings.data_format == "NCHW" else f"N{spatial}C"

    def _arguments(self, shape: tuple[Any, ...]) -> dict[str, Any]:
        if len(shape) not in _SPATIAL_AXES:
            shapes = " or ".join(show_shape(self._layout(rank)) for rank in _SPATIAL_AXES)
            raise ShapeError(
                f"x must have shape {shapes}, but it has rank {len(shape)}: {show_shape(shape)}"
            )
        spatial = [axis for axis, name in enumerate(self._layout(len(shape))) if name not in "NC"]
        return {
            "pooling_type": self.settings.pooling_type,
            "pnorm": self.settings.pnorm,
            "axes": self.settings.pooling_dimensions or spatial,
            "keep_dims": not self.settings.collapse_dimensions,
        }

    def _aligned(self, mask: Array, x: Array) -> Array:
        """Return the mask with x's rank, or refuse it with the shapes that would work."""
        layout = self._layout(x.ndim)
        aligned = (
            np.expand_dims(mask, layout.index("C")) if x.ndim == 3 and mask.ndim == 2 else mask
        )
        right_rank = mask.ndim == (2 if x.ndim == 3 else x.ndim)
        if right_rank and all(m in (1, n) for m, n in zip(aligned.shape, x.shape, strict=True)):
            return aligned
        sizes = dict(zip(layout, x.shape, strict=True))
        if x.ndim == 3:
            shapes = f"[N, T] = {[sizes['N'], sizes['T']]}"
        else:
            spatial = _SPATIAL_AXES[x.ndim]
            usual = [
                [sizes[a] if a in f"N{own}" else 1 for a in layout] for own in (spatial, *spatial)
            ]
            shapes = f"{', '.join(map(str, usual))}, or any with x's size or 1 along each axis"
        raise ShapeError(
            f"for x of shape {show_shape(layout)} = {list(x.shape)}, the mask must have shape"
            f" {shapes}, but it has {list(mask.shape)}"
        )
