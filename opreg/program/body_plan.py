"""The plan for a call of a body: the optimised program of the ops that it applies."""

from collections.abc import Sequence
from contextlib import closing

from opreg.backends.interface import Arrays, Plan
from opreg.backends.key import ABSENT
from opreg.dtypes import as_dtype
from opreg.errors import DataError, OpError, reword
from opreg.program.call import Call
from opreg.program.executable import Executable, picker
from opreg.program.passes import apply_passes
from opreg.program.passes.bodies import expanded
from opreg.program.rewriting import Draft
from opreg.spec.resolution import Resolved
from opreg.spec.vocabulary import Vocabulary


def plan_body(resolved: Resolved, inputs: Arrays) -> Plan:
    """Return the plan, which costs no more than its one step if it has only one."""
    assert resolved.spec.body
    home = resolved.spec.body.home
    with closing(Draft(Vocabulary(*home) if home else Vocabulary.of(None), {})) as draft:
        feeds = [
            None
            if x is ABSENT
            else draft.append(Call("placeholder", sample=x), [(x.shape, as_dtype(x.dtype))])[0]
            for x in inputs
        ]
        draft.results = expanded(draft, resolved, feeds)
        apply_passes(draft, {})
        executable = Executable(draft, {x: at for at, x in enumerate(feeds) if x is not None})
    if lone := executable.lone_step():
        return _OneStep(resolved, executable, *lone)
    return BodyPlan(resolved, executable)


class BodyPlan(Plan):
    """Runs a program whose feeds are known by their places among the inputs."""

    def __init__(self, resolved: Resolved, executable: Executable) -> None:
        super().__init__(resolved)
        self.executable = executable
        self.is_contained = all(step.plan.is_contained for step in executable.steps)

    def run(self, inputs: Arrays) -> Arrays:
        """Return the outputs in fresh arrays."""
        try:
            return tuple(self.executable.run(inputs))
        except DataError as error:
            reword(error, self.resolved.spec.name)
            raise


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
        self._step, self._constants = executable.steps[0].plan, constants
        self._operands = picker(
            [at if at >= 0 else at + len(constants) + len(resolved.inputs) for at in operands]
        )
        self._results, self._places = picker(order), picker([*map(order.index, sorted(order))])

    def run(self, inputs: Arrays) -> Arrays:
        """Return the outputs in fresh arrays."""
        try:
            outputs: Arrays = self._results(
                self._step.run(self._operands(inputs + self._constants))
            )
        except DataError as error:
            reword(error, self.resolved.spec.name)
            raise
        return outputs

    def run_into(self, inputs: Arrays, outputs: Arrays) -> Arrays:
        """Write the outputs to the arrays given, and return those."""
        try:
            if len(outputs) == len(self.executable.steps[0].outputs):
                self._step.run_into(self._operands(inputs + self._constants), self._places(outputs))
                return outputs
        except OpError:
            pass  # it is raised again below, in this op's own terms
        return super().run_into(inputs, outputs)
