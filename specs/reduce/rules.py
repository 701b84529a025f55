"""Rules of the reductions."""

from opreg.errors import ArgumentTypeError
from opreg.shapes import Shape
from opreg.spec import Argument, RawCall


def _regular(call: RawCall, axes_input: int) -> RawCall:
    """ND4J takes the axes from an input if there is one, and keepDims from B0, or else from T0."""
    call, axes = call.take_integers(axes_input, "axes")
    if len(call.targs) > 1:
        raise ArgumentTypeError(f"too many TArgs: it takes keep_dims, but got {list(call.targs)}")
    as_real = Argument(name="keep_dims", kind="real").accept if call.targs else None
    from_targs = (as_real(call.targs[0]) != 0,) if as_real else ()
    iargs = call.iargs if axes is None else axes
    return call._replace(iargs=iargs, targs=(), bargs=call.bargs or from_targs)


def forward_call(call: RawCall) -> RawCall:
    """Return a reduction's call in regular form; input 1 may hold the axes."""
    return _regular(call, 1)


def backward_call(call: RawCall) -> RawCall:
    """Return a _bp op's call in regular form; input 2 may hold the axes."""
    return _regular(call, 2)


def after_channels(rank: int) -> Shape:
    """Return the axes after the batch and the channels."""
    if rank < 3:
        raise ValueError(f"x has rank {rank}, so no axes come after the channels; give axes")
    return tuple(range(2, rank))


def stretched_axes(shape: Shape, original: Shape) -> Shape:
    """Return the axes that broadcasting the original to this shape may have added or stretched."""
    padded = (1,) * (len(shape) - len(original)) + original
    return tuple(axis for axis, dim in enumerate(padded) if (dim == 1) is True)
