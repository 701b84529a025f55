"""What the layers share."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeAlias, TypeVar

from pydantic import BeforeValidator

from opreg.dtypes import Array
from opreg.errors import ArgumentError, OpError, ShapeError
from opreg.shapes.dims import show_shape
from opreg.spec.arguments import plain
from opreg.spec.operands import as_array
from opreg.spec.validation import Model

_FORMATS = {
    **dict.fromkeys(("NCHW", "NCW", "NCDHW", "CHANNELS_FIRST"), "NCHW"),
    **dict.fromkeys(("NHWC", "NWC", "NDHWC", "CHANNELS_LAST"), "NHWC"),
}
DataFormat: TypeAlias = Annotated[
    Literal["NCHW", "NHWC"], BeforeValidator(lambda name: _FORMATS.get(str(name).upper(), name))
]


class Settings(Model):
    """A layer's settings, which are checked when it is made and never change."""

    _error: ClassVar[type[OpError]] = ArgumentError

    def __init__(self, /, **fields: Any) -> None:
        super().__init__(**{name: plain(value) for name, value in fields.items()})


SettingsT = TypeVar("SettingsT", bound=Settings)
MemoryT = TypeVar("MemoryT")


class Layer(Generic[SettingsT, MemoryT]):
    """A layer remembers what `backprop_gradient` needs of its last activation."""

    def __init__(self, settings: SettingsT) -> None:
        self.settings = settings
        self._memory: MemoryT | None = None

    def _recall(self) -> MemoryT:
        if self._memory is None:
            raise ArgumentError("there is no input to backpropagate to; call activate first")
        return self._memory

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self.settings)
        return f"{type(self).__name__}({settings})"


def as_epsilon(epsilon: Any, shapes: Sequence[tuple[int, ...]]) -> Array:
    """Return the gradient at a layer's output as an array, if it has one of these shapes."""
    array = as_array(epsilon)
    if array.shape not in shapes:
        allowed = " or ".join(map(show_shape, dict.fromkeys(shapes)))
        raise ShapeError(f"epsilon must have shape {allowed}, but it has {list(array.shape)}")
    return array
