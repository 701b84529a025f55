"""Shape rules of the sliding-window ops."""

from opreg.shapes import Shape


def covered(
    counts: Shape, kernel_size: Shape, stride: Shape, padding: Shape, dilation: Shape, mode: str
) -> Shape:
    """Return the image size that ND4J assumes from the number of windows along each axis."""
    return tuple(
        s * (count - 1) + (k - 1) * d + 1 - 2 * p if mode == "VALID" else s * count
        for count, k, s, p, d in zip(counts, kernel_size, stride, padding, dilation, strict=True)
    )
