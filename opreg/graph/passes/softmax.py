"""Puts back together a softmax or log_softmax that an exporter spelled out.

It is then one pass over the data, and keeps a log-probability that is close to 0.
"""

from opreg.graph.trace import Call, Trace, Value


def recognise_softmax(trace: Trace) -> None:
    """With d = x - max(x), these are exp(d) / sum(exp(d)) and d - log(sum(exp(d)))."""

    def recognise(call: Call) -> Value | None:
        if call.op not in ("divide", "subtract"):
            return None
        first, total = call.reads()
        logarithmic = call.op == "subtract"
        summed = _read_by(_read_by(total, "log") if logarithmic else total, "reduce_sum")
        shifted = _read_by(summed, "exp")
        shift = shifted and shifted.made_by("subtract")
        if not shift or first is not (shifted if logarithmic else summed):
            return None
        x, peak = shift.reads()
        axes = {_kept_axes(peak), _kept_axes(_read_by(total, "log") if logarithmic else total)}
        if _read_by(peak, "reduce_max") is not x or len(axes) > 1 or len(axis := axes.pop()) != 1:
            return None
        return trace.apply("log_softmax" if logarithmic else "softmax", x, *axis)

    trace.rewrite(recognise)


def _read_by(value: Value | None, op: str) -> Value | None:
    """Return the input of the op that makes this value, if it is that op."""
    call = value and value.made_by(op)
    return call.inputs[0] if call else None


def _kept_axes(value: Value | None) -> tuple[int, ...]:
    call = value and value.made_by("reduce_max", "reduce_sum")
    return call.derived("axes") if call and call.arguments["keep_dims"] else ()
