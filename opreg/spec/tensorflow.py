"""How a TensorFlow op maps to an op of ours."""

from typing import Annotated, TypeAlias

from pydantic import BeforeValidator, StrictBool, StrictFloat, StrictInt, StrictStr

from opreg.spec.fields import Name
from opreg.spec.tensors import TypeRule
from opreg.spec.validation import Model

_Value: TypeAlias = StrictBool | StrictInt | StrictFloat | StrictStr | tuple[StrictInt, ...]


class TensorFlowOp(Model):
    """A claim on one or more of TensorFlow's op names. docs/tensorflow.md describes each field.

    >>> TensorFlowOp(op="Sum", inputs=["x", "axes"]).op
    ('Sum',)
    """

    op: Annotated[
        tuple[StrictStr, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)
    ]
    inputs: tuple[Name, ...] = ()
    attributes: dict[StrictStr, Name] = {}
    defaults: dict[StrictStr, _Value] = {}
    types: TypeRule = "any"


TensorFlowOps: TypeAlias = Annotated[
    tuple[TensorFlowOp, ...],
    BeforeValidator(lambda value: [value] if isinstance(value, dict | TensorFlowOp) else value),
]
