"""Any op as a function of Dask arrays. It needs the `dask` extra."""

from opreg.errors import needing_extra

with needing_extra("dask"):
    from opreg.interop.dask.blocks import op

__all__ = ["op"]
