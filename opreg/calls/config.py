"""Window settings shared by the convolution family, and ND4J's spellings of properties."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, StrictBool, StrictInt, model_validator

from opreg.errors import ArgumentError, ArgumentTypeError, OpError, brief
from opreg.spec.arguments import plain
from opreg.spec.model import OpSpec
from opreg.spec.validation import Model

_Positive = Annotated[StrictInt, Field(ge=1)]
_Natural = Annotated[StrictInt, Field(ge=0)]


class Conv2DConfig(Model):
    """ND4J's Conv2DConfig, with its field names. A kernel size of -1 leaves it to the op.

    `isSameMode=True` is short for `paddingMode="SAME"`.

    >>> config = Conv2DConfig(kH=3, kW=3, isSameMode=True)
    >>> config.paddingMode
    'SAME'
    >>> Conv2DConfig(**config.to_properties()) == config
    True
    """

    _error: ClassVar[type[OpError]] = ArgumentError

    kH: StrictInt = -1
    kW: StrictInt = -1
    sH: _Positive = 1
    sW: _Positive = 1
    pH: _Natural = 0
    pW: _Natural = 0
    dH: _Positive = 1
    dW: _Positive = 1
    isSameMode: StrictBool = False
    dataFormat: Literal["NCHW", "NHWC"] = "NCHW"
    paddingMode: Literal["VALID", "SAME", "CAUSAL"] = "VALID"
    weightsFormat: Literal["YXIO", "OIYX", "OYXI"] = "YXIO"

    def __init__(self, /, **fields: Any) -> None:
        fields = {name: plain(value) for name, value in fields.items()}
        if isinstance(fields.get("dataFormat"), str):
            fields["dataFormat"] = fields["dataFormat"].upper()
        fields.setdefault("paddingMode", "SAME" if fields.get("isSameMode") is True else "VALID")
        fields.setdefault("isSameMode", fields["paddingMode"] == "SAME")
        super().__init__(**fields)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not all(size == -1 or size >= 1 for size in (self.kH, self.kW)):
            raise ArgumentError(f"kH and kW must be -1 or at least 1, not {self.kH} and {self.kW}")
        if self.isSameMode != (self.paddingMode == "SAME"):
            raise ArgumentError(f"isSameMode = {self.isSameMode} contradicts {self.paddingMode}")
        return self

    def to_properties(self) -> dict[str, Any]:
        """Return every field by name; the constructor takes them back."""
        return self.model_dump()


_PAIRS = {"kernel_size": "k", "stride": "s", "padding": "p", "dilation": "d"}


def config_arguments(
    spec: OpSpec, config: Conv2DConfig | Mapping[str, Any], current: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the named arguments in a config, or in properties spelled our way or ND4J's.

    Where only half of a pair is given, such as `sH`, the other half is that in `current`.
    """
    if not isinstance(config, Conv2DConfig | Mapping):
        raise ArgumentTypeError(f"expected a Conv2DConfig or a mapping, not {brief(config)}")
    given = config.to_properties() if isinstance(config, Conv2DConfig) else config
    arguments: dict[str, Any] = {}
    for name, value in _in_our_words(spec, {str(key): v for key, v in given.items()}, current):
        if name in arguments and not np.array_equal(arguments[name], value):
            raise ArgumentError(
                f"{name} is given twice, as {brief(arguments[name])} and as {brief(value)}"
            )
        arguments[name] = value
    return arguments


def _in_our_words(
    spec: OpSpec, properties: dict[str, Any], current: Mapping[str, Any]
) -> Iterator[tuple[str, Any]]:
    foreign = {key: properties.pop(key) for key in [*properties] if key not in spec.arguments}
    yield from properties.items()
    for name, letter in _PAIRS.items():
        if name in spec.arguments and foreign.keys() & {f"{letter}H", f"{letter}W"}:
            argument = spec.arguments[name]
            known = current.get(name)
            height, width = (
                argument.default or (-1, -1) if known is None else argument.accept(known)
            )
            pair = foreign.pop(f"{letter}H", height), foreign.pop(f"{letter}W", width)
            if name != "kernel_size" or not np.array_equal(pair, (-1, -1)):
                yield name, pair
    for key, value in foreign.items():
        name = re.sub(r"(?<=[a-z])[A-Z]", lambda capital: f"_{capital[0].lower()}", key)
        if key == "isNHWC":
            yield "data_format", "NHWC" if _as_flag(key, value) else "NCHW"
        elif key == "isSameMode":
            if _as_flag(key, value) or "paddingMode" not in foreign:
                yield "padding_mode", "SAME" if value else "VALID"
        elif name in spec.arguments:
            yield name, value
        elif key not in Conv2DConfig.model_fields or not np.array_equal(
            value, getattr(Conv2DConfig(), key)
        ):
            # A setting that the op lacks is passed on, to be refused, unless it was left alone.
            yield key, value


def _as_flag(name: str, value: Any) -> bool:
    if not isinstance(value, int | np.bool_) or value not in (0, 1):
        raise ArgumentTypeError(f"{name} must be True or False, but got {brief(value)}")
    return bool(value)
