"""Rules of the elementwise ops."""

from opreg.spec import RawCall


def shape_from_input(call: RawCall) -> RawCall:
    """Return the call with ND4J's input 1, if it is there, as the argument `shape`."""
    call, shape = call.take_integers(1, "shape")
    return call if shape is None else call._replace(named={**call.named, "shape": shape})
