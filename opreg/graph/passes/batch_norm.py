"""Folds a batch norm with fixed statistics into the convolution before it."""

from opreg.graph.passes.fusion import open_convolution, rescaled
from opreg.graph.trace import Call, Trace, Value


def fold_batch_norm(trace: Trace) -> None:
    """It becomes a scale and a bias for each channel. The weights stay as they are."""

    def fold(call: Call) -> Value | None:
        if call.op != "batchnorm":
            return None
        x, *parameters = call.reads()
        given, convolution = call.given, open_convolution(trace, x, "scale")
        by_channel = call.derived("axes") == (len(x.shape) - 1,)
        if not (convolution and by_channel and all(value.key for value in parameters)):
            return None
        spread = trace.apply("sqrt", trace.apply("add", given["variance"], given["epsilon"]))
        scale = trace.apply("divide", given["gamma"] or 1.0, spread)
        shift = trace.apply("multiply", given["mean"], scale)
        return rescaled(
            trace, convolution, scale, trace.apply("subtract", given["beta"] or 0.0, shift)
        )

    trace.rewrite(fold)
