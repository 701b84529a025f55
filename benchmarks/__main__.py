"""Prints a Markdown table for each group of ops."""

import argparse
import statistics
from collections.abc import Callable, Iterable
from importlib.metadata import version

import torch

import opreg
from benchmarks import (
    arithmetic,
    loading,
    networks,
    overhead,
    products,
    rearrangement,
    reductions,
    windows,
    workspace,
)
from benchmarks.peers import Row
from benchmarks.timing import check_agreement, interleaved

GROUPS: dict[str, Callable[[], Iterable[Row]]] = {
    "rearrangement": rearrangement.rows,
    "im2col": windows.im2col_rows,
    "col2im": windows.col2im_rows,
    "pooling": reductions.pooling_rows,
    "reductions": reductions.reduction_rows,
    "arithmetic": arithmetic.rows,
}
REPORTS = {
    "networks": networks.report,
    "products": products.report,
    "overhead": overhead.report,
    "loading": loading.report,
    "workspace": workspace.report,
}
LIBRARIES = ("opreg", "NumPy", "PyTorch", "ONNX Runtime", "JAX")


def compare(rows: Iterable[Row], rounds: int) -> None:
    """Print each row's milliseconds, and how many times as fast as its fastest peer opreg is."""
    print(f"| Milliseconds | {' | '.join(LIBRARIES)} | Speed-up |\n|---|{'--:|' * 6}")
    ratios = []
    for row in rows:
        runners = dict(row.runners())
        check_agreement(row.title, runners)
        best: dict[str, float] = {}
        for way, seconds in interleaved(runners, rounds).items():
            library = way.partition("/")[0]
            best[library] = min(seconds, best.get(library, seconds))
        ratios.append(min(best[peer] for peer in best if peer != "opreg") / best["opreg"])
        cells = (f"{best[name] * 1e3:.2f}" if name in best else "" for name in LIBRARIES)
        print(f"| {row.title} | {' | '.join(cells)} | {ratios[-1]:.2f} |", flush=True)
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.2f}, lowest {min(ratios):.2f}.")


def main() -> None:
    """Run the groups named on the command line, or all of them."""
    names = [*GROUPS, *REPORTS]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    # JAX has no such setting: it uses every CPU that the process may, as opreg does by default.
    torch.set_num_threads(opreg.get_num_threads())
    peers = ", ".join(
        f"{name} {version(name)}" for name in ("numpy", "torch", "onnxruntime", "jax")
    )
    print(f"{opreg.get_isa()}, {opreg.get_num_threads()} threads; {peers}.")
    for name in options.only:
        print(f"\n### {name.capitalize()}\n")
        if name in GROUPS:
            compare(GROUPS[name](), options.rounds)
        else:
            REPORTS[name](options.rounds)


if __name__ == "__main__":
    main()
