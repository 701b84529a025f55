"""Has a back end make the plan for a call, and remembers it."""

from collections.abc import Sequence
from typing import Any

from opreg.backends.cpu.plans import CPU
from opreg.backends.cpu.walks import ELEMENTS
from opreg.backends.interface import Arrays, Plan
from opreg.backends.key import arguments_key, layout, plan_key, with_none
from opreg.backends.python import PYTHON
from opreg.base.float_mode import in_standard_mode
from opreg.errors import ArgumentTypeError, KernelError, about
from opreg.shapes.tensor_type import TensorType
from opreg.spec.binding import Arguments
from opreg.spec.inference import resolve_call
from opreg.spec.model import OpSpec
from opreg.spec.resolution import Resolved

BACKENDS = (CPU, ELEMENTS, PYTHON)
MAX_PLANS = 4096

# By `plan_key`. A plain dict needs no lock, and a hit does no bookkeeping; in return it is emptied
# whole when it is full.
plans: dict[tuple[Any, ...], Plan] = {}


def plan_for(
    spec: OpSpec,
    inputs: Arrays,
    arguments: Arguments,
    alias: bytes | None = None,
    resolved: Resolved | None = None,
) -> Plan:
    """Return the plan for a bound call. `alias` is another key for the same arguments."""
    if TensorType in map(type, inputs):
        raise ArgumentTypeError(f"{spec.name}: a TensorType has no data; opreg.infer takes those")
    spellings = filter(None, (arguments_key(arguments), alias))
    keys = [plan_key(spec, key, map(layout, inputs)) for key in spellings]
    # A plan outlives this call, and holds numbers that are computed and rounded as it is made.
    plan = plans.get(keys[0]) or in_standard_mode(make_plan, spec, inputs, arguments, resolved)
    return keep(plan, keys)


def keep(plan: Plan, keys: Sequence[tuple[Any, ...]]) -> Plan:
    """Remember a plan under each of these keys, and return it."""
    if len(plans) + len(keys) > MAX_PLANS:
        plans.clear()
    plans.update(dict.fromkeys(keys, plan))
    return plan


def make_plan(
    spec: OpSpec, inputs: Arrays, arguments: Arguments, resolved: Resolved | None = None
) -> Plan:
    """Check a bound call, unless it comes resolved, and give it to its kernel's back end."""
    resolved = resolved or resolve_call(spec, with_none(inputs), arguments)
    if resolved.runs_body:
        # Imported late, as a body's plan is made of other ops' plans.
        from opreg.program.body_plan import plan_body

        _ = resolved.trace  # whose errors already name the op
        with about(spec.name):
            return plan_body(resolved, inputs)
    with about(spec.name):
        if (kernel := resolved.kernel) is None:
            raise KernelError("this op has no kernel for this call; opreg.infer works without one")
        backend = next(backend for backend in BACKENDS if backend.runs(kernel))
        return backend.plan(resolved, kernel, inputs)
