"""What a spec says of its op for a graph's passes. docs/graphs.md describes each trait."""

from collections.abc import Collection
from typing import Literal, TypeAlias

from pydantic import StrictBool

from opreg.errors import SpecError, did_you_mean
from opreg.spec.fields import Name, Rule, TensorRule
from opreg.spec.validation import Model

# NumPy's functions, on the op's inputs in their order. The last four work along its `axes`, and
# softmax, which is SciPy's, along its `axis`.
Function: TypeAlias = Literal[
    "add",
    "subtract",
    "multiply",
    "divide",
    "floor_divide",
    "remainder",
    "power",
    "maximum",
    "minimum",
    "equal",
    "less",
    "greater",
    "where",
    "exp",
    "log",
    "isnan",
    "softmax",
    "astype",
    "broadcast_to",
    "sum",
    "mean",
    "max",
    "min",
]
REDUCTIONS = ("sum", "mean", "max", "min")
Step: TypeAlias = Literal["axes", "scale", "shift", "slope", "low", "high"]

_EPILOGUE_INPUTS, _EPILOGUE_ARGUMENTS = ("scale", "bias", "addend"), ("slope", "low", "high")


class Traits(Model):
    """Claims that let a graph run the op in another way, or not at all. The checker tests them.

    >>> Traits(epilogue={"low": "0", "high": "6"}).rows()
    [('epilogue.low', '0'), ('epilogue.high', '6')]
    """

    computes: Function | None = None
    view: StrictBool = False
    reorders: Rule | None = None
    slices: Rule | None = None
    multiplies: Rule | None = None
    formula: TensorRule | None = None
    channels_last: dict[Name, Rule] = {}
    epilogue: dict[Step, Rule] = {}
    takes_epilogue: StrictBool = False
    prepared: dict[Name, TensorRule] = {}
    narrow: tuple[Name, ...] = ()

    def check(
        self,
        inputs: Collection[str],
        arguments: Collection[str],
        lets: Collection[str],
        outputs: int,
    ) -> None:
        """Refuse a trait that needs something which the op does not have."""
        if outputs > 1 and self.rows():
            raise SpecError("traits: they are for an op with one output")
        for trait, needed, kind, there in (
            ("prepared", self.prepared, "input", inputs),
            ("narrow", self.narrow, "prepared form for", self.prepared),
            ("computes", ["axis"] * (self.computes == "softmax"), "argument", [*arguments, *lets]),
            ("channels_last", self.channels_last, "argument", arguments),
            ("takes_epilogue", _EPILOGUE_INPUTS * self.takes_epilogue, "input", inputs),
            ("takes_epilogue", _EPILOGUE_ARGUMENTS * self.takes_epilogue, "argument", arguments),
            ("computes", ["axes"] * (self.computes in REDUCTIONS), "argument", [*arguments, *lets]),
        ):
            for name in needed:
                if name not in there:
                    hint = did_you_mean(name, there)
                    raise SpecError(f"traits.{trait}: the op has no {kind} {name!r}{hint}")

    def rows(self) -> list[tuple[str, str]]:
        """Return a name and a line for each that is stated."""
        rows = []
        for trait, value in self:
            if isinstance(value, dict):
                rows += [(f"{trait}.{key}", str(rule)) for key, rule in value.items()]
            elif value:
                rows.append((trait, str(value)))
        return rows
