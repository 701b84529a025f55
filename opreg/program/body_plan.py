"""The plan for a call of a body: the optimised program of the ops that it applies."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

from opreg.backends.interface import Arrays, Plan
from opreg.backends.key import ABSENT, with_none
from opreg.base.workspace import copied
from opreg.dtypes import as_dtype
from opreg.errors import DataError, OpError, OutOfMemoryError, about, reword
from opreg.program.executable import Executable, picker
from opreg.program.passes import apply_passes
from opreg.program.passes.bodies import expanded
from opreg.program.planner import run_call
from opreg.program.rewriting import Draft
from opreg.shapes.scalars import scalars_among
from opreg.spec.binding import accept_arguments
from opreg.spec.resolution import Resolved
from opreg.spec.trace import Step
from opreg.spec.vocabulary import Vocabulary


def plan_body(resolved: Resolved, inputs: Arrays) -> Plan:
    """Return the plan, which costs no more than its one step if it has only one."""
    assert resolved.spec.body
    if resolved.trace.finds_sizes:
        return _Stepwise(resolved)
    with closing(Draft(Vocabulary.in_body(resolved.spec.body), {})) as draft:
        feeds = [None if x is ABSENT else draft.feed(x) for x in inputs]
        draft.results = expanded(draft, resolved, feeds)
        apply_passes(draft, {})
        executable = Executable(draft, {x: at for at, x in enumerate(feeds) if x is not None})
    if lone := executable.lone_step(len(inputs) + len(executable.scalars)):
        return _OneStep(resolved, executable, *lone)
    return BodyPlan(resolved, executable)


class BodyPlan(Plan):
    """Runs a program whose feeds are known by their places among the inputs."""

    can_resize = True

    def __init__(self, resolved: Resolved, executable: Executable) -> None:
        super().__init__(resolved)
        self.executable, self.scalars = executable, executable.scalars

    def run(self, inputs: Arrays) -> Arrays:
        """Return the outputs in fresh arrays."""
        try:
            return tuple(self.executable.run(inputs))
        except (DataError, OutOfMemoryError) as error:
            reword(error, self.resolved.spec.name)
            raise

    def record(self, tape: Any, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        """Add its calls to a tape."""
        self.executable.record(tape, inputs, outputs)


class _OneStep(BodyPlan):
    """`operands` are places among the inputs and then the constants; `order`, among its outputs."""

    def __init__(
        self,
        resolved: Resolved,
        executable: Executable,
        constants: Arrays,
        operands: Sequence[int],
        order: Sequence[int],
    ) -> None:
        super().__init__(resolved, executable)
        self._constants = constants
        self._operands = picker(operands)
        self._results, self._places = picker(order), picker([*map(order.index, sorted(order))])

    def run(self, inputs: Arrays) -> Arrays:
        """Return the outputs in fresh arrays."""
        try:
            outputs: Arrays = self._results(
                self.executable.plans[0].run(self._operands(inputs + self._constants))
            )
        except (DataError, OutOfMemoryError) as error:
            reword(error, self.resolved.spec.name)
            raise
        return outputs

    def run_into(self, inputs: Arrays, outputs: Arrays) -> Arrays:
        """Write the outputs to the arrays given, and return those."""
        if len(outputs) != len(self.executable.steps[0].outputs):
            return super().run_into(inputs, outputs)
        try:
            operands = self._operands(inputs + self._constants)
            return self._results(self.executable.plans[0].run_into(operands, self._places(outputs)))
        except OpError as error:
            fault = error
        with about(self.resolved.spec.name):
            self._checked(outputs, self.output_types())  # for a refusal in this op's own terms
            raise fault


class _Stepwise(Plan):
    """Runs the ops one by one, as some can be planned only once an earlier one has found a size."""

    def __init__(self, resolved: Resolved) -> None:
        super().__init__(resolved)
        for scalar in scalars_among([*resolved.scope.given.values()]):
            scalar.pin()

    def run(self, inputs: Arrays) -> Arrays:
        trace = self.resolved.trace
        with about(self.resolved.spec.name):
            values = trace.replay(with_none(inputs), _run_step)
        # An input, or a result that is given twice, needs memory of its own.
        outputs = tuple(
            copied(values[at], as_dtype(values[at].dtype))
            if at < len(inputs) or at in trace.results[:index]
            else values[at]
            for index, at in enumerate(trace.results)
        )
        self._hold_to_spec(outputs, "body")
        return outputs


def _run_step(step: Step, operands: list[Any]) -> Arrays:
    spec = step.resolved.spec
    with about(spec.name):
        arguments = accept_arguments(spec, step.arguments)
    return run_call(spec, operands, arguments)
