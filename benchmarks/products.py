"""opreg's own inner loop against OpenBLAS, on layers of real networks, on one thread.

OpenBLAS is timed on the product alone: its im2col matrix is made beforehand, and it adds no bias
and applies no activation. It takes the matrix whole or in tiles of rows, whichever is quicker.
"""

import ctypes
import statistics
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy_openblas32

import opreg
from benchmarks.peers import normal
from benchmarks.timing import check_agreement, interleaved

# Input size and channels, output channels, kernel size and stride. Winograd serves none of these.
LAYERS = [
    (224, 3, 64, 7, 2),
    (56, 64, 128, 3, 2),
    (14, 256, 512, 3, 2),
    (7, 512, 512, 3, 1),
    (56, 64, 256, 1, 1),
    (14, 1024, 256, 1, 1),
    (56, 144, 24, 1, 1),
]
_ROW_MAJOR, _AS_IT_IS = 101, 111


def _multiply(blas: Any, a: Any, b: Any, tile: int) -> Any:
    (rows, k), n, out = a.shape, b.shape[1], np.empty((len(a), b.shape[1]), np.float32)
    one, zero = ctypes.c_float(1), ctypes.c_float(0)
    left, right, result = (array.ctypes.data for array in (a, b, out))
    for row in range(0, rows, tile):
        pointers = map(ctypes.c_void_p, (left + 4 * row * k, right, result + 4 * row * n))
        m = min(tile, rows - row)
        blas.scipy_cblas_sgemm(
            _ROW_MAJOR,
            _AS_IT_IS,
            _AS_IT_IS,
            m,
            n,
            k,
            one,
            next(pointers),
            k,
            next(pointers),
            n,
            zero,
            next(pointers),
            n,
        )
    return out


def report(rounds: int) -> None:
    """Print each layer's milliseconds, and how many times as fast as OpenBLAS opreg is."""
    blas = ctypes.CDLL(str(next(Path(scipy_openblas32.get_lib_dir()).glob("libscipy_openblas*"))))
    blas.scipy_openblas_set_num_threads(1)
    threads, ratios = opreg.get_num_threads(), []
    opreg.set_num_threads(1)
    print("| Milliseconds | opreg | OpenBLAS | Speed-up |\n|---|--:|--:|--:|")
    for size, inputs, outputs, k, stride in LAYERS:
        x, w = abs(normal(1, size, size, inputs)), abs(normal(k, k, inputs, outputs))
        graph = opreg.Graph()
        image, bias = graph.placeholder("x", x.shape), np.zeros(outputs, np.float32)
        y = graph.ops.conv2d(image, w, bias, k, stride, k // 2, data_format="NHWC")
        graph.output("y", graph.ops.relu(y))
        taps = opreg.ops.im2col(x.transpose(0, 3, 1, 2), k, stride, k // 2)
        matrix = taps.transpose(0, 4, 5, 2, 3, 1).reshape(-1, k * k * inputs).copy()
        runners = {"opreg": lambda graph=graph, x=x: graph.run({"x": x})["y"]}
        for tile in (len(matrix), 512):
            runners[str(tile)] = partial(_multiply, blas, matrix, w.reshape(-1, outputs), tile)
        title = f"{k}x{k} stride {stride}, {inputs} to {outputs} channels at {size}x{size}"
        check_agreement(title, runners)
        ours, *theirs = interleaved(runners, 2 * rounds).values()
        ratios.append(min(theirs) / ours)
        print(f"| {title} | {ours * 1e3:.2f} | {min(theirs) * 1e3:.2f} | {ratios[-1]:.2f} |")
    opreg.set_num_threads(threads)
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.2f}.")
