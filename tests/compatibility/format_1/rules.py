from opreg.shapes import Dim


def kept(length: Dim, count: int) -> Dim:
    return length - count
