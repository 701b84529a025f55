"""Rewrites that make a trace quicker to run. Each leaves the results the same, but for rounding."""

from opreg.graph.passes.batch_norm import fold_batch_norm
from opreg.graph.passes.channels_last import keep_channels_last
from opreg.graph.passes.constants import Folded, fold_constants
from opreg.graph.passes.fusion import fuse_into_convolutions
from opreg.graph.passes.leaky_relu import recognise_leaky_relu
from opreg.graph.passes.packing import pack_weights
from opreg.graph.passes.softmax import recognise_softmax
from opreg.graph.passes.weights import share_derived_weights
from opreg.graph.trace import Trace


def prepare(trace: Trace, folded: Folded) -> None:
    """Apply every pass."""
    fold_constants(trace, folded)
    share_derived_weights(trace)
    recognise_softmax(trace)
    recognise_leaky_relu(trace)
    if pack_weights(trace):
        for apply in (keep_channels_last, fold_batch_norm, fuse_into_convolutions):
            apply(trace)
            fold_constants(trace, folded)
