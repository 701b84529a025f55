"""Takes a photograph through opreg's first ops, and times each beside NumPy."""

import argparse
import timeit
from collections.abc import Callable
from importlib.resources import files
from typing import Any

import numpy as np
from PIL import Image, ImageOps

import opreg

BLOCK = 4


def read_photograph(path: str) -> Any:
    """Return the picture as float32 [1, 3, H, W] in 0..1, cropped to whole blocks."""
    try:
        with Image.open(path) as image:
            pixels = np.asarray(ImageOps.exif_transpose(image).convert("RGB"))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise SystemExit(f"cannot read {path}: {error}") from None
    height, width = (size - size % BLOCK for size in pixels.shape[:2])
    if not height or not width:
        raise SystemExit(f"{path} must be at least {BLOCK} pixels each way")
    return pixels[:height, :width].transpose(2, 0, 1)[None].astype("float32", order="C") / 255


def step(name: str, inputs: list[Any], in_numpy: Callable[..., Any], **arguments: Any) -> Any:
    """Run one op, check it against NumPy, print a line on both, and return the result."""
    op = opreg.DynamicCustomOp.builder(name).add_inputs(*inputs).set_arguments(**arguments).build()
    (inferred,), (result,) = op.calculate_output_shape(), opreg.execute(op)
    np.testing.assert_allclose(result, in_numpy(*inputs), rtol=1e-4, atol=1e-6)
    ours, theirs = (
        min(timeit.repeat(run, number=1, repeat=15)) * 1e3
        for run in (lambda: opreg.execute(op), lambda: in_numpy(*inputs))
    )
    print(f"{name:15} {inferred!s:32} {ours:8.2f} {theirs:8.2f} {theirs / ours:8.1f}")
    return result


def blocks(x: Any) -> None:
    """Go through space_to_depth and back."""
    h, w, b = x.shape[2] // BLOCK, x.shape[3] // BLOCK, BLOCK

    def to_depth(x: Any) -> Any:
        return x.reshape(3, h, b, w, b).transpose(2, 4, 0, 1, 3).reshape(1, -1, h, w)

    def to_space(y: Any) -> Any:
        return y.reshape(b, b, 3, h, w).transpose(2, 3, 0, 4, 1).reshape(x.shape)

    deep = step("space_to_depth", [x], to_depth, block_size=b, data_format="NCHW")
    back = step("depth_to_space", [deep], to_space, block_size=b, data_format="NCHW")
    np.testing.assert_array_equal(back, x)


def windows(x: Any) -> None:
    """Go through im2col and col2im, with windows of 3 by 3."""
    height, width = x.shape[2:]

    def to_columns(x: Any) -> Any:
        padded = np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)])
        return np.lib.stride_tricks.sliding_window_view(padded, (height, width), (2, 3)).copy()

    def to_image(col: Any) -> Any:
        padded = np.zeros((1, 3, height + 2, width + 2), col.dtype)
        for u, v in np.ndindex(3, 3):
            padded[:, :, u : u + height, v : v + width] += col[:, :, u, v]
        return padded[:, :, 1:-1, 1:-1]

    columns = step("im2col", [x], to_columns, kernel_size=3, padding=1)
    step("col2im", [columns], to_image, padding=1)


def pooling(x: Any) -> Any:
    """Return the mean colour of the brighter pixels."""
    brightness = x.max(1, keepdims=True)

    def masked_mean(x: Any, mask: Any) -> Any:
        return np.where(mask, x, 0).sum((2, 3)) / mask.sum()

    mask = brightness >= np.median(brightness)
    return step("global_pool", [x, mask], masked_mean, pooling_type="avg")[0]


def main() -> None:
    """Run the demo."""
    parser = argparse.ArgumentParser(description=__doc__)
    default = files("skimage") / "data/astronaut.png"
    parser.add_argument(
        "photograph", nargs="?", default=str(default), help="by default, an astronaut"
    )
    path = parser.parse_args().photograph
    x = read_photograph(path)
    print(f"{path}\nas {opreg.TensorType(x.shape, x.dtype)}")
    print(f"instruction set {opreg.get_isa()}, {opreg.get_num_threads()} threads\n")
    print(f"{'op':15} {'inferred output':32} opreg ms NumPy ms speed-up")
    blocks(x)
    windows(x)
    colour = (pooling(x) * 255).round().astype(int).tolist()
    print(f"\nEvery result matches NumPy's. The brighter half averages RGB {colour}.")


if __name__ == "__main__":
    main()
