"""Spells out an op as its spec's formula, where it can then be fused with a neighbour."""

from opreg.errors import about
from opreg.program.call import Call, is_fixed
from opreg.program.fusion.kinds import kind_of, reduction_of
from opreg.program.rewriting import Draft
from opreg.program.rules import narrow_dtype, other_form
from opreg.spec.tracer import Value


def use_formulas(draft: Draft) -> bool:
    """Return whether there was any."""
    if not any(call.traits.formula for call in draft.calls):
        return False
    joining = {call for call in draft.calls if call.traits.formula or kind_of(call) == "element"}
    read = {x for call in joining for x in call.data_reads()}

    def spell_out(call: Call) -> Value | None:
        rule, y, count = call.traits.formula, call.outputs[0], len(draft.calls)
        made = (x for x in call.data_reads() if x.origin in joining and x.size == y.size)
        if not (rule and y.size and call.resolved) or (y not in read and next(made, None) is None):
            return None
        with about(f"{call.op.name}: traits.formula"):
            result = other_form(draft, call, rule, narrow_dtype(call.resolved))
        added = [step for step in draft.calls[count:] if not all(map(is_fixed, step.inputs))]
        if result is None or not all(map(_is_seamless, added)):
            return None
        joining.add(result.origin)
        return result

    return draft.rewrite(spell_out)


def _is_seamless(call: Call) -> bool:
    kind = kind_of(call)
    return reduction_of(call).can_fold if kind == "reduction" else kind is not None
