"""Makes the plan for a call, and remembers it."""

from typing import Any

from opreg.call_key import arguments_key, plan_key, with_none
from opreg.errors import ArgumentTypeError, KernelError, about
from opreg.float_mode import in_standard_mode
from opreg.inference import resolve_call
from opreg.runtime.native_plan import native_plan
from opreg.runtime.plan import Arrays, Plan
from opreg.runtime.python_plan import PythonPlan
from opreg.shapes.tensor_type import TensorType
from opreg.spec.binding import Arguments
from opreg.spec.model import OpSpec
from opreg.spec.python_file import function_in

MAX_PLANS = 4096

# By `plan_key`. A plain dict needs no lock, and a hit does no bookkeeping; in return it is emptied
# whole when it is full.
plans: dict[tuple[Any, ...], Plan] = {}


def plan_for(
    spec: OpSpec, inputs: Arrays, arguments: Arguments, alias: bytes | None = None
) -> Plan:
    """Return the plan for a bound call. `alias` is another key for the same arguments."""
    if TensorType in map(type, inputs):
        raise ArgumentTypeError(f"{spec.name}: a TensorType has no data; opreg.infer takes those")
    keys = [plan_key(spec, key, inputs) for key in (arguments_key(arguments), alias) if key]
    # A plan outlives this call, and holds numbers that are computed and rounded as it is made.
    plan = plans.get(keys[0]) or in_standard_mode(make_plan, spec, inputs, arguments)
    if len(plans) + len(keys) > MAX_PLANS:
        plans.clear()
    plans.update(dict.fromkeys(keys, plan))
    return plan


def make_plan(spec: OpSpec, inputs: Arrays, arguments: Arguments) -> Plan:
    """Check a bound call, and choose its kernel."""
    resolved = resolve_call(spec, with_none(inputs), arguments)
    with about(spec.name):
        usable = (k for k in spec.platform_kernels if not k.when or resolved.scope.evaluate(k.when))
        kernel = next(usable, spec.kernel)
        if kernel is None:
            raise KernelError("this op has no kernel for this call; opreg.infer works without one")
        if kernel.python:
            return PythonPlan(resolved, function_in(kernel.python, spec.name))
        return native_plan(resolved, kernel, inputs)
