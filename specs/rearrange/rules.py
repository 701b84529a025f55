"""ND4J's ways to call the rearrangements."""

from opreg.spec import RawCall


def paddings_from_input(call: RawCall) -> RawCall:
    """Return the call with input 1, if it is there, as the argument `paddings`."""
    return call.name_pairs(1, "paddings")


def crops_from_input(call: RawCall) -> RawCall:
    """Return the call with input 1, if it is there, as the argument `crops`."""
    return call.name_pairs(1, "crops")
