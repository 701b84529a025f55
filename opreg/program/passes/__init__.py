"""Rewrites that make a program quicker to run. Each leaves the results the same, but for rounding.

They know an op only by its spec's traits.
"""

from opreg.program.passes.channels_last import keep_channels_last
from opreg.program.passes.epilogue import fuse_epilogues
from opreg.program.passes.folding import Folded, fold_constants
from opreg.program.passes.idioms import recognise_idioms
from opreg.program.passes.prepared import use_prepared_forms
from opreg.program.passes.weights import share_derived_weights
from opreg.program.rewriting import Draft


def apply_passes(draft: Draft, folded: Folded) -> None:
    """Apply every pass."""
    fold_constants(draft, folded)
    share_derived_weights(draft)
    recognise_idioms(draft)
    if use_prepared_forms(draft):
        keep_channels_last(draft)
        fold_constants(draft, folded)
    fuse_epilogues(draft)
