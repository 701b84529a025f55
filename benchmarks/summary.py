"""The headline figures, as a table and as a chart."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean

import matplotlib
from matplotlib.figure import Figure

from benchmarks.comparison import Ratios

TITLES = {
    "formulas": "Defined ops, forward and backward: speed-up",
    "lowest formula": "Their lowest row",
    "first call": "Seconds to define an op and call it, with an empty cache",
    "tiny body": "A repeated tiny call of a body of five ops, over one `ops.add`",
    "core": "Rearrangement, im2col, col2im, pooling and reductions: speed-up",
    "lowest": "Their lowest row",
    "floor": "Their time over that of a copy, fill or read",
    "others": "Gradients, arithmetic, activations and window pooling: speed-up",
    "primitives": "The kernels under ND4J's ops, against NumPy and PyTorch: speed-up",
    "lowest primitive": "Their lowest row",
    "sweep": "The sweep of ordinary calls, against NumPy and PyTorch: speed-up",
    "lowest of the sweep": "Its lowest call",
    "slow in the sweep": "The percentage of its calls that take over twice the better peer's time",
    "training": "A step of the digits example, over eager PyTorch",
    "copies": "The slowest copy of a built-in op, over the original",
    "tiny": "The slowest repeated tiny call, over `torch.add`",
    "changing": "The slowest tiny call with a changing scalar, over a fixed one",
    "new shape": "The slowest tiny call on a new shape, over planning it afresh",
    "builder": "Building and running a tiny op, over a `custom_op` call",
    "torch": "A call through the PyTorch bridge, over a hand-written one",
    "jax": "A tiny jitted JAX call, over a jitted `jnp` formula",
    "jax vmap": "The slowest `vmap` in JAX, over the one batched call",
    "torch vmap": "The same in eager PyTorch",
    "ResNet-18": "ResNet-18 at batch 1, over ONNX Runtime",
    "ResNet-50": "ResNet-50 at batch 8, over ONNX Runtime",
    "MobileNetV2": "MobileNetV2 at batch 8, over ONNX Runtime",
    "MiniLM": "MiniLM at the slower of two fixed shapes, over ONNX Runtime",
    "MiniLM stream": "MiniLM on new lengths, over ONNX Runtime",
    "Quantised MiniLM": "Quantised MiniLM at the slower of two fixed shapes, over ONNX Runtime",
    "Quantised MiniLM stream": "Quantised MiniLM on new lengths, over ONNX Runtime",
    "SmolLM2": "A token of SmolLM2, from the slower exporter, over ONNX Runtime",
    "language memory": "The highest peak memory of those models, over ONNX Runtime's",
    "import": "Seconds that importing and a first call add to NumPy and pydantic",
    "install": "Seconds for `pip install .`",
    "growth": "The most that time grows at ten times the size",
}


def group_figures(groups: Mapping[str, Ratios]) -> dict[str, float]:
    """Return the figures that are taken over all the rows of several groups."""
    core = [ratio for group in groups.values() if group.over_floor for ratio in group.speed_ups]
    rest = {name: group.speed_ups for name, group in groups.items() if not group.over_floor}
    figures = {}
    if ratios := rest.pop("primitives", None):  # which have fewer peers
        figures |= {"primitives": geometric_mean(ratios), "lowest primitive": min(ratios)}
    if rest:
        figures["others"] = geometric_mean(ratio for group in rest.values() for ratio in group)
    if core:
        floors = [ratio for group in groups.values() for ratio in group.over_floor]
        figures |= {
            "core": geometric_mean(core),
            "lowest": min(core),
            "floor": geometric_mean(floors),
        }
    return figures


def print_figures(figures: Mapping[str, float]) -> None:
    """Print each figure that was measured."""
    print("| Figure | Measured |\n|---|--:|")
    for key, title in TITLES.items():
        if key in figures:
            print(f"| {title} | {figures[key]:.3g} |")


def draw(speed_ups: Mapping[str, Sequence[float]], path: Path) -> None:
    """Draw a dot for each row, and a bar to each group's geometric mean."""
    figure = Figure(figsize=(7, 1 + 0.35 * len(speed_ups)), layout="constrained")
    axes = figure.subplots()
    for row, ratios in enumerate(speed_ups.values()):
        axes.barh(row, geometric_mean(ratios) - 1, 0.6, 1, color="#9ecae1")
        axes.plot(ratios, [row] * len(ratios), "o", color="#08519c", markersize=3, alpha=0.7)
    labels = [f"{name}  {geometric_mean(ratios):.2f}" for name, ratios in speed_ups.items()]
    axes.set_yticks(range(len(labels)), labels)
    axes.set_xscale("log")
    axes.set_xticks(ticks := [0.5, 1, 2, 4, 8], map(str, ticks))
    axes.minorticks_off()
    axes.invert_yaxis()
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xlabel("Times as fast as the fastest peer (dots are rows, bars geometric means)")
    path.parent.mkdir(parents=True, exist_ok=True)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "opreg"}):
        figure.savefig(
            path, metadata={"Date": None, "Creator": None} if path.suffix == ".svg" else None
        )
