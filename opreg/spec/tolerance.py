"""Where the checker should expect less of an op than it does of others."""

from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Field, StrictBool, StrictStr, model_validator

from opreg.errors import SpecError
from opreg.spec.fields import Name
from opreg.spec.validation import Model

_Size: TypeAlias = Annotated[float, Field(ge=0, allow_inf_nan=False, strict=True)]
# The least and the greatest magnitude, for each dtype that kernels compute in.
Range: TypeAlias = dict[Literal["float32", "float64"], tuple[_Size, _Size]]


class Tolerance(Model):
    """Error that a kernel makes on purpose, and the magnitudes that it is meant for.

    >>> Tolerance(range={"float32": [0, 1e18]}, reason="It squares x.").range
    {'float32': (0.0, 1e+18)}
    """

    relative: Annotated[_Size, Field(lt=1)] = 0
    absolute: _Size = 0
    range: Range = {}
    gradient_range: Range = {}
    inputs: tuple[Name, ...] = ()
    surrogate_gradient: StrictBool = False
    reason: StrictStr = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        for low, high in (*self.range.values(), *self.gradient_range.values()):
            if not low < high:
                raise SpecError(f"a range must go from less to more, not from {low:g} to {high:g}")
        return self

    def rows(self) -> list[tuple[str, str]]:
        """Return a name and a line for each thing that is stated."""
        stated = self.model_dump(exclude_defaults=True)
        return [(name, _describe(value)) for name, value in stated.items()]


def _describe(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{low:g} to {high:g} in {dtype}" for dtype, (low, high) in value.items())
    return ", ".join(value) if isinstance(value, tuple) else str(value)


def as_tolerance(value: Any) -> Any:
    """Return the tolerance meant by a bare number, which is relative; anything else as it is."""
    return {"relative": value} if isinstance(value, int | float) else value
