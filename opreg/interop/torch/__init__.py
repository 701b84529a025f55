"""Any op as a PyTorch operator. It needs the `torch` extra."""

from opreg.errors import needing_extra

with needing_extra("torch"):
    from opreg.interop.torch.operator import op

__all__ = ["op"]
