"""Has a back end make the plan for a call, and remembers it."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np

from opreg.backends.chain import Chain
from opreg.backends.cpu.kernels import CPU
from opreg.backends.cpu.walks import ELEMENTS
from opreg.backends.interface import Arrays, Backend, Plan
from opreg.backends.key import arguments_key, open_key, plan_key, with_absent, with_none
from opreg.backends.python import PYTHON
from opreg.base.float_mode import in_standard_mode
from opreg.errors import ArgumentTypeError, KernelError, about
from opreg.program.changing import WithValues, changes_of
from opreg.program.resizing import resized_plan
from opreg.shapes.scalars import Scalar
from opreg.shapes.sizes import outside_any_trial
from opreg.shapes.tensor_type import TensorType
from opreg.spec.binding import Arguments
from opreg.spec.inference import resolve_call
from opreg.spec.kernel import Kernel
from opreg.spec.model import OpSpec
from opreg.spec.resolution import Resolved

BACKENDS = (CPU, ELEMENTS, PYTHON)
MAX_PLANS = 4096

# By `plan_key`. A plain dict needs no lock, and a hit does no bookkeeping; in return it is emptied
# whole when it is full.
plans: dict[tuple[Any, ...], Plan] = {}
_recent: list[tuple[Any, ...]] = [()] * 256
_places = cycle(range(len(_recent)))


def plan_for(
    spec: OpSpec, inputs: Arrays, arguments: Arguments, alias: bytes | None = None
) -> Plan:
    """Return the plan for a bound call. `alias` is another key for the same arguments."""
    if TensorType in map(type, inputs):
        raise ArgumentTypeError(f"{spec.name}: a TensorType has no data; opreg.infer takes those")
    spellings = dict.fromkeys(filter(None, (arguments_key(arguments), alias)))
    keys = [plan_key(spec, key, inputs) for key in spellings]
    if (plan := plans.get(keys[0])) and len(keys) == 1:
        return plan
    plan = plan or _open_plan(spec, inputs, arguments)
    plan = plan or in_standard_mode(resized_plan, spec, inputs, arguments, make_plan)
    return keep(plan or exact_plan(spec, inputs, arguments), keys, type(plan) is WithValues)


def run_call(spec: OpSpec, inputs: Sequence[Any], arguments: Arguments) -> Arrays:
    """Return all the outputs of a bound call, which has None for an input left out."""
    operands = with_absent(x if x is None else np.asarray(x) for x in inputs)
    return plan_for(spec, operands, arguments).run(operands)


def exact_plan(
    spec: OpSpec, inputs: Arrays, arguments: Arguments, resolved: Resolved | None = None
) -> Plan:
    """Return a plan for these very arguments, and remember it unless some are stand-ins."""
    # A plan outlives a call, and holds numbers that are computed and rounded as it is made.
    make = partial(in_standard_mode, make_plan, spec, inputs, arguments, resolved)
    if Scalar in map(type, arguments.values()):
        return make()
    plan = plans.get(key := plan_key(spec, arguments_key(arguments), inputs))
    if plan is None or type(plan) is WithValues:
        plan = keep(outside_any_trial(make), [key])
    return plan


def _open_plan(spec: OpSpec, inputs: Arrays, arguments: Arguments) -> Plan | None:
    """Return a plan that serves other values of the changing arguments too, if there can be one."""
    changes = changes_of(spec)
    changes.note(arguments)
    while names := changes.among(arguments):
        key = plan_key(spec, open_key(arguments, names), inputs)
        if not (plan := plans.get(key)):
            exact = in_standard_mode(resolve_call, spec, with_none(inputs), arguments)
            plan = changes.opened(exact, inputs, exact_plan)
        if plan:
            return WithValues(keep(plan, [key]), inputs, tuple([arguments[n] for n in names]))
    return None


def keep(plan: Plan, keys: Sequence[tuple[Any, ...]], briefly: bool = False) -> Plan:
    """Remember a plan under each of these keys, and return it.

    One for a changing argument's value is kept `briefly`, so as not to crowd out the others.
    """
    for key in keys if briefly else ():
        plans.pop(_recent[place := next(_places)], None)
        _recent[place] = key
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
        return backend_of(kernel).plan(resolved, kernel, inputs)


def backend_of(kernel: Kernel) -> Backend:
    """Return the back end that runs a kernel."""
    return next(backend for backend in BACKENDS if backend.runs(kernel))


def plan_chain(resolved: Resolved, chain: Chain, inputs: Arrays) -> Plan:
    """Give a chain to the back end that runs those. It speaks as the resolved call."""
    plan = next(backend.plan_chain for backend in BACKENDS if backend.plan_chain)
    return plan(resolved, chain, inputs)
