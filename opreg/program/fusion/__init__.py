"""Makes one call of each stretch of elementwise ops and reductions."""

from opreg.program.fusion.formulas import use_formulas
from opreg.program.fusion.grouping import grouped
from opreg.program.fusion.linking import link_groups
from opreg.program.rewriting import Draft

__all__ = ["fuse", "use_formulas"]


def fuse(draft: Draft) -> None:
    """Fuse all that can be. No other pass can follow."""
    link_groups(draft, grouped(draft.calls))
