"""The base of opreg's pydantic models, which report a mistake as an OpError naming the field."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, GetPydanticSchema, ValidationError
from pydantic_core import core_schema

from opreg.base.locking import cached_property
from opreg.errors import OpError, SpecError, brief, did_you_mean


class Model(BaseModel):
    """A frozen model that refuses unknown fields with a suggestion."""

    model_config = ConfigDict(
        frozen=True,
        arbitrary_types_allowed=True,
        populate_by_name=True,
        ignored_types=(cached_property,),
    )
    _error: ClassVar[type[OpError]] = SpecError

    def __init__(self, /, **data: Any) -> None:
        fields = type(self).model_fields
        known = [*fields, *(field.alias for field in fields.values() if field.alias)]
        for key in data:
            if key not in known:
                hint = did_you_mean(key, known) or f"; the fields are {', '.join(known)}"
                raise self._error(f"{key}: unknown field{hint}")
        try:
            super().__init__(**data)
        except ValidationError as error:
            raise self._error(_describe(error.errors()[0])) from None

    def __setstate__(self, state: dict[Any, Any]) -> None:
        # An earlier release's pickle lacks the fields that were added since.
        defaults = {name: field.default for name, field in type(self).model_fields.items()}
        super().__setstate__(state | {"__dict__": defaults | state["__dict__"]})


def read_by(function: Callable[[Any], Any]) -> GetPydanticSchema:
    """Return a `PlainValidator`, less the schema for serialising, which slows an import."""
    return GetPydanticSchema(lambda *_: core_schema.no_info_plain_validator_function(function))


def _describe(problem: Mapping[str, Any]) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"])
    field = "".join(steps).lstrip(".").removesuffix(".[key]")
    if problem["type"] == "value_error":
        message = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        message = "this field is required"
    else:
        message = f"{problem['msg'].replace('Input', 'it', 1)}, but it is {brief(problem['input'])}"
    return f"{field}: {message}" if field else message
