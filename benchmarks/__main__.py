"""Prints a Markdown table for each group of ops and a summary, and draws a chart."""

import argparse
from collections.abc import Callable, Iterable
from importlib.metadata import version
from pathlib import Path

import torch

import opreg
from benchmarks import (
    activations,
    arithmetic,
    backward,
    bridges,
    copies,
    fusion,
    language,
    loading,
    networks,
    overhead,
    primitives,
    products,
    rearrangement,
    reductions,
    scaling,
    start,
    summary,
    sweep,
    training,
    windows,
    workspace,
)
from benchmarks.comparison import compare
from benchmarks.peers import Row

# These are also timed against a copy, fill or read.
CORE: dict[str, Callable[[], Iterable[Row]]] = {
    "rearrangement": rearrangement.rows,
    "im2col": windows.im2col_rows,
    "col2im": windows.col2im_rows,
    "pooling": reductions.pooling_rows,
    "reductions": reductions.reduction_rows,
}
GROUPS = CORE | {
    "gradients": backward.rows,
    "arithmetic": arithmetic.rows,
    "activations": activations.rows,
    "windows": activations.window_rows,
    "primitives": primitives.rows,
}
REPORTS = {
    "formulas": fusion.report,
    "sweep": sweep.report,
    "networks": networks.report,
    "language": language.report,
    "training": training.report,
    "products": products.report,
    "copies": copies.report,
    "overhead": overhead.report,
    "scalars": overhead.scalars_report,
    "shapes": overhead.shapes_report,
    "bridges": bridges.report,
    "import": start.import_report,
    "loading": loading.report,
    "workspace": workspace.report,
    "scaling": scaling.report,
    "install": start.install_report,
}


def main() -> None:
    """Run the parts named on the command line, or all of them."""
    names = [*GROUPS, *REPORTS]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--skip", nargs="+", choices=names, default=[])
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--chart", type=Path, default="build/speed.svg")
    options = parser.parse_args()
    # JAX has no such setting: it uses every CPU that the process may, as opreg does by default.
    torch.set_num_threads(opreg.get_num_threads())
    peers = ", ".join(
        f"{name} {version(name)}" for name in ("numpy", "torch", "onnxruntime", "jax")
    )
    print(f"{opreg.get_isa()}, {opreg.get_num_threads()} threads; {peers}.")
    groups, figures = {}, {}
    for name in (name for name in options.only if name not in options.skip):
        print(f"\n### {name.capitalize()}\n", flush=True)
        if name in GROUPS:
            groups[name] = compare(GROUPS[name](), options.rounds, name in CORE)
        else:
            figures |= REPORTS[name](options.rounds) or {}
    print("\n### Summary\n")
    summary.print_figures(figures | summary.group_figures(groups))
    bars = {name: group.speed_ups for name, group in groups.items()}
    bars |= {name: [1 / figures[name]] for name, _, _ in networks.CASES if name in figures}
    if bars:
        summary.draw(bars, options.chart)


if __name__ == "__main__":
    main()
