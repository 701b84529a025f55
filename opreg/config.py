"""Window settings shared by the convolution family, and ND4J's spellings of properties."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, StrictBool, StrictInt, model_validator

from opreg.errors import ArgumentError, ArgumentTypeError, OpError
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
        if isinstance(fields.get("dataFormat"), str):
            fields["dataFormat"] = fields["dataFormat"].upper()
        fields.setdefault("paddingMode", "SAME" if fields.get("isSameMode") else "VALID")
        fields.setdefault("isSameMode", fields["paddingMode"] == "SAME")
        super().__init__(**fields)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (min(self.kH, self.kW) >= 1 or self.kH == self.kW == -1):
            raise ArgumentError(
                f"kH and kW must both be at least 1, or both -1, but they are {self.kH}, {self.kW}"
            )
        if self.isSameMode != (self.paddingMode == "SAME"):
            raise ArgumentError(f"isSameMode = {self.isSameMode} contradicts {self.paddingMode}")
        return self

    def to_properties(self) -> dict[str, Any]:
        """Return every field by name; the constructor takes them back."""
        return self.model_dump()

    def _arguments(self) -> dict[str, Any]:
        return {
            "kernel_size": None if self.kH == -1 else (self.kH, self.kW),
            "stride": (self.sH, self.sW),
            "padding": (self.pH, self.pW),
            "dilation": (self.dH, self.dW),
            "padding_mode": self.paddingMode,
            "data_format": self.dataFormat,
            "weights_format": self.weightsFormat,
        }


def config_arguments(spec: OpSpec, config: Conv2DConfig | Mapping[str, Any]) -> dict[str, Any]:
    """Return the named arguments in a config, or in properties spelled our way or ND4J's."""
    if isinstance(config, Conv2DConfig):
        defaults = Conv2DConfig()._arguments()
        # A setting that the op lacks is passed on, to be refused, unless it was left alone.
        return {
            name: value
            for name, value in config._arguments().items()
            if value is not None and (name in spec.arguments or value != defaults[name])
        }
    if not isinstance(config, Mapping):
        raise ArgumentTypeError(f"expected a Conv2DConfig or a mapping, not {config!r:.80}")
    properties = {str(key): value for key, value in config.items()}
    foreign = properties.keys() - spec.arguments.keys()
    arguments: dict[str, Any] = {}
    if foreign & {"kH", "kW", "sH", "sW", "pH", "pW", "dH", "dW", "isSameMode"}:
        fields = {key: properties.pop(key) for key in foreign & Conv2DConfig.model_fields.keys()}
        arguments = config_arguments(spec, Conv2DConfig(**fields))
    for key, value in properties.items():
        name = key
        if key == "isNHWC" and key in foreign and value in (True, False):
            name, value = "data_format", "NHWC" if value else "NCHW"
        elif key in foreign:
            snake_case = re.sub(r"(?<=[a-z])[A-Z]", lambda capital: f"_{capital[0].lower()}", key)
            name = snake_case if snake_case in spec.arguments else key
        if name in arguments and arguments[name] != value:
            raise ArgumentError(f"{name} is given twice, as {arguments[name]!r} and as {value!r}")
        arguments[name] = value
    return arguments
