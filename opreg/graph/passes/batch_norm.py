"""Folds a batch norm with fixed statistics into the convolution before it."""

import numpy as np

from opreg.graph.passes.fusion import rescaled
from opreg.graph.trace import Call, Trace, Value


def fold_batch_norm(trace: Trace) -> None:
    """It becomes a scale and a bias for each channel. The weights stay as they are."""

    def fold(call: Call) -> Value | None:
        if call.op != "batchnorm":
            return None
        x, *parameters = call.reads()
        if call.derived("axes") != (len(x.shape) - 1,) or not all(p.key for p in parameters):
            return None
        given = {name: v.data() for name, v in call.given.items() if v in parameters}
        with np.errstate(all="ignore"):
            scale = given.get("gamma", 1) / np.sqrt(given["variance"] + call.arguments["epsilon"])
            return rescaled(trace, x, scale, given.get("beta", 0) - given["mean"] * scale)

    trace.rewrite(fold)
