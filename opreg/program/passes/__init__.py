"""Rewrites that make a program quicker to run. Each leaves the results the same, but for rounding.

They know an op only by what its spec says.
"""

from opreg.program.fusion import fuse, use_formulas
from opreg.program.passes.attention import fuse_attention
from opreg.program.passes.bodies import inline_bodies
from opreg.program.passes.channels_last import keep_channels_last
from opreg.program.passes.epilogue import fuse_epilogues
from opreg.program.passes.folding import Folded, fold_constants
from opreg.program.passes.idioms import recognise_idioms
from opreg.program.passes.prepared import use_prepared_forms
from opreg.program.passes.sharing import share_repeats
from opreg.program.passes.simplifying import simplify
from opreg.program.rewriting import Draft


def apply_passes(draft: Draft, folded: Folded) -> None:
    """Apply every pass."""
    draft.prune()
    inline_bodies(draft, sparing_prepared=True)
    _tidy(draft, folded)
    recognise_idioms(draft)
    fuse_attention(draft)
    has_prepared = use_prepared_forms(draft)
    if inline_bodies(draft):
        _tidy(draft, folded)
        has_prepared |= use_prepared_forms(draft)
    if has_prepared:
        fold_constants(draft, folded)
        keep_channels_last(draft)
        fold_constants(draft, folded)
    fuse_epilogues(draft)
    if use_formulas(draft):
        _tidy(draft, folded)
    fuse(draft)


def _tidy(draft: Draft, folded: Folded) -> None:
    fold_constants(draft, folded)
    if simplify(draft):
        fold_constants(draft, folded)
    share_repeats(draft)
