"""Runs built ops."""

from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np

from opreg.backends.interface import Plan
from opreg.backends.key import layout, plan_key
from opreg.base.locking import brief_lock
from opreg.calls.builder import DynamicCustomOp
from opreg.dtypes import Array, is_float
from opreg.errors import ArgumentTypeError, NonFiniteError, brief
from opreg.program.planner import plan_for, plans
from opreg.spec.binding import input_at, input_name
from opreg.spec.operands import tell_owners


def execute(op: DynamicCustomOp) -> tuple[Array, ...]:
    """Run an op, and return its outputs: the supplied ones, or else fresh arrays.

    >>> builder = DynamicCustomOp.builder("reduce_sum").add_inputs([[1, 2], [3, 4]])
    >>> execute(builder.add_integer_arguments(1).build())
    (array([3, 7]),)
    """
    plan = _planned(op)
    if op._in_place:
        tell_owners(op._outputs)
    outputs = plan.run_into(op._operands, op._outputs) if op._outputs else plan.run(op._operands)
    return outputs[op._spec.shown]


def _planned(op: DynamicCustomOp) -> Plan:
    """Return the op's plan, which is checked and compiled."""
    try:
        inputs = op._operands
    except AttributeError:
        raise ArgumentTypeError(
            f"expected an op from a builder's build(), not {brief(op)}"
        ) from None
    # The op's arrays are always the same ones, but NumPy lets them be reshaped in place.
    layouts = [*map(layout, inputs)]
    plan: Plan
    planned_for, plan = op._last_plan
    if layouts != planned_for:
        known = plans.get(plan_key(op._spec, op._key, op._operands))
        plan = known or plan_for(op._spec, inputs, op._arguments)
        op._last_plan = layouts, plan
    return plan


@dataclass(frozen=True)
class OpProfile:
    """How often an op ran, and for how long in all."""

    calls: int = 0
    seconds: float = 0.0


class Executor:
    """Runs ops like `opreg.execute`, and watches them as it does.

    `check_nan` and `check_inf` raise an OpError if a float input or output holds such a value.
    With `profile`, each op's calls and running time add up in `.profile`.

    >>> executor = Executor(check_nan=True, profile=True)
    >>> executor.execute(DynamicCustomOp.builder("divide").add_inputs([0.0, 1.0], 0.0).build())
    Traceback (most recent call last):
    opreg.errors.NonFiniteError: divide: output z has 1 NaN among its 2 elements
    >>> executor.profile["divide"].calls
    1
    """

    def __init__(
        self, *, check_nan: bool = False, check_inf: bool = False, profile: bool = False
    ) -> None:
        scans = (("NaN", np.isnan, check_nan), ("infinite", np.isinf, check_inf))
        self._scans: dict[str, Any] = {word: scan for word, scan, wanted in scans if wanted}
        self._profiling = profile
        self.profile: dict[str, OpProfile] = {}

    def __getstate__(self) -> dict[str, Any]:
        # A copy counts its own calls.
        return vars(self) | {"profile": self.profile.copy()}

    def execute(self, op: DynamicCustomOp) -> tuple[Array, ...]:
        """Run an op, and return its outputs. Inputs are scanned before a run can change them."""
        # A call that is refused is not scanned, and planning is not timed.
        plan = _planned(op)
        if self._scans:
            for index, array in enumerate(op.inputs):
                if array is not None and not input_at(op.spec, index).shape_only:
                    self._scan(op, f"input {input_name(op.spec, index)}", array)
        start = perf_counter()
        outputs = execute(op)
        seconds = perf_counter() - start
        if self._profiling:
            with brief_lock:
                so_far = self.profile.get(op.name, OpProfile())
                self.profile[op.name] = OpProfile(so_far.calls + 1, so_far.seconds + seconds)
        if self._scans:
            for name, array in zip(plan.output_types(), outputs, strict=False):
                self._scan(op, f"output {name}", array)
        return outputs

    def _scan(self, op: DynamicCustomOp, tensor: str, array: Array) -> None:
        if not is_float(array.dtype):
            return
        counts = {word: np.count_nonzero(scan(array)) for word, scan in self._scans.items()}
        found = " and ".join(f"{count} {word}" for word, count in counts.items() if count)
        if found:
            raise NonFiniteError(f"{op.name}: {tensor} has {found} among its {array.size} elements")
