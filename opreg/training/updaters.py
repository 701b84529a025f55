"""The rules by which gradients change variables, each an op and the state that it carries."""

import math
import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from pydantic import NonNegativeInt, StrictStr

from opreg.base.archive import reading, write_archive
from opreg.base.files import checked_path
from opreg.base.workspace import converted
from opreg.calls.functions import make_function
from opreg.dtypes import Array, arithmetic
from opreg.errors import ArgumentError, FormatError, brief
from opreg.spec.arguments import Argument
from opreg.spec.built_ins import built_in
from opreg.spec.inference import bind_types, infer_call
from opreg.spec.validation import Model
from opreg.spec.vocabulary import Vocabulary

FORMAT = 1
_RATE = Argument(name="rate", kind="real", min=0)

# A number, or a function that gives one for each step, counted from 0.
Rate: TypeAlias = float | Callable[[int], float]


class State(NamedTuple):
    """How many steps were taken; and by a variable's name, the op's inputs after the gradient."""

    steps: int
    arrays: Mapping[str, tuple[Array, ...]]


class _Index(Model):
    format: int
    op: StrictStr
    steps: NonNegativeInt
    variables: tuple[StrictStr, ...]


class Updater:
    """What `fit` takes. It carries its state from run to run, so keep it with its graph."""

    _op: str

    def __init__(self, rate: Rate, **settings: float) -> None:
        self.rate, self._settings, self._state = rate, settings, State(0, {})
        spec = built_in(self._op)
        first = 0 if callable(rate) else self._rate()
        named: dict[str, Any] = {"rate": first, **settings}
        infer_call(*bind_types(spec, ["float32[]"] * len(spec.inputs), **named))

    @property
    def steps(self) -> int:
        """How many it has taken."""
        return self._state.steps

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write its state to one file, whole or not at all. The rate and settings are left out."""
        steps, arrays = self._state
        index = {"format": FORMAT, "op": self._op, "steps": steps, "variables": [*arrays]}
        in_order = (array for each in arrays.values() for array in each)
        write_archive(checked_path(path), "updater", index, enumerate(in_order))

    def load(self, path: str | os.PathLike[str]) -> Self:
        """Take the state that one of its kind saved, and return this updater."""
        with reading(checked_path(path), "updater", FORMAT) as archive:
            index, count = _Index(**archive.index), len(built_in(self._op).inputs) - 1
            if index.op != self._op:
                raise FormatError(f"it has the state of {brief(index.op)}, and not of {self._op!r}")
            arrays = {
                name: tuple(archive.array(at * count + k) for k in range(count))
                for at, name in enumerate(index.variables)
            }
        self._state = State(index.steps, arrays)
        return self

    def __repr__(self) -> str:
        return f"<{type(self).__name__} after {self.steps} steps>"

    def _rate(self) -> float:
        given = self.rate(self.steps) if callable(self.rate) else self.rate
        rate: float = _RATE.accept(given)
        if math.isinf(rate):
            raise ArgumentError("rate must be finite")
        return rate

    def _arguments(self) -> dict[str, Any]:
        return {"rate": self._rate(), **self._settings}

    def _next(
        self, values: Mapping[str, Array], gradients: Mapping[str, Array]
    ) -> tuple[dict[str, Array], State]:
        """Return the variables' values and its own state after one step, and change nothing."""
        names, arguments = Vocabulary.of(None), self._arguments()
        spec = names.built_in(self._op)
        update, subtract = make_function(spec, True), make_function(names.built_in("subtract"))
        new_values, arrays = {}, dict(self._state.arrays)
        for name, gradient in gradients.items():
            # Sixteen bits could hold neither a tiny gradient's square nor epsilon.
            g = converted(gradient, arithmetic(gradient.dtype))
            before = arrays.get(name) or [np.zeros_like(g) for _ in spec.inputs[1:]]
            if any((x.shape, x.dtype) != (g.shape, g.dtype) for x in before):
                raise ArgumentError(
                    f"the updater's state for {name} does not fit {g.dtype}{list(g.shape)};"
                    " it is another graph's"
                )
            step, *after = update(g, *before, **arguments)
            new_values[name] = subtract(converted(values[name], g.dtype), step, out=step)
            arrays[name] = tuple(after)
        return new_values, State(self.steps + 1, arrays)


class Sgd(Updater):
    """Plain gradient descent, by `sgd_updater`.

    >>> Sgd(lambda step: 0.1 * 0.99**step)
    <Sgd after 0 steps>
    """

    _op = "sgd_updater"

    def __init__(self, rate: Rate) -> None:
        super().__init__(rate)


class Nesterovs(Updater):
    """Nesterov's momentum, by `nesterovs_updater`."""

    _op = "nesterovs_updater"

    def __init__(self, rate: Rate, momentum: float = 0.9) -> None:
        super().__init__(rate, momentum=momentum)


class AdaGrad(Updater):
    """AdaGrad, by `ada_grad_updater`."""

    _op = "ada_grad_updater"

    def __init__(self, rate: Rate, epsilon: float = 1e-6) -> None:
        super().__init__(rate, epsilon=epsilon)


class RmsProp(Updater):
    """RMSProp, by `rms_prop_updater`."""

    _op = "rms_prop_updater"

    def __init__(self, rate: Rate, decay: float = 0.95, epsilon: float = 1e-8) -> None:
        super().__init__(rate, decay=decay, epsilon=epsilon)


class Adam(Updater):
    """Adam, by `adam_updater`."""

    _op = "adam_updater"

    def __init__(
        self, rate: Rate, beta1: float = 0.9, beta2: float = 0.999, epsilon: float = 1e-8
    ) -> None:
        super().__init__(rate, beta1=beta1, beta2=beta2, epsilon=epsilon)

    def _arguments(self) -> dict[str, Any]:
        return super()._arguments() | {"step": self.steps}
