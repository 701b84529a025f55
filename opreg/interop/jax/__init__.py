"""Any op as a function of JAX arrays. It needs the `jax` extra."""

from opreg.errors import needing_extra

with needing_extra("jax"):
    from opreg.interop.jax.primitives import op

__all__ = ["op"]
