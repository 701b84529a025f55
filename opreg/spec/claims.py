"""How an op of TensorFlow or ONNX maps, one to one, to an op of ours."""

from typing import Annotated, Any, TypeAlias

from pydantic import BeforeValidator, StrictBool, StrictFloat, StrictInt, StrictStr

from opreg.spec.fields import Name
from opreg.spec.tensors import TypeRule
from opreg.spec.validation import Model

_Value: TypeAlias = StrictBool | StrictInt | StrictFloat | StrictStr | tuple[StrictInt, ...]


class Claim(Model):
    """A claim on one or more of a framework's op names. docs/importing.md describes each field.

    >>> Claim(op="Sum", inputs=["x", "axes"]).op
    ('Sum',)
    """

    op: Annotated[
        tuple[StrictStr, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)
    ]
    inputs: tuple[Name, ...] = ()
    attributes: dict[StrictStr, Name] = {}
    defaults: dict[StrictStr, _Value] = {}
    ignored: tuple[StrictStr, ...] = ()
    arguments: dict[Name, _Value] = {}
    types: TypeRule = "any"


class OnnxClaim(Claim):
    """A claim on ops in one of ONNX's domains, from one version of its operator set on."""

    domain: StrictStr = ""
    since: StrictInt = 1


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, dict | Claim) else value


Claims: TypeAlias = Annotated[tuple[Claim, ...], BeforeValidator(_as_list)]
OnnxClaims: TypeAlias = Annotated[tuple[OnnxClaim, ...], BeforeValidator(_as_list)]
