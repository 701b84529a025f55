"""Whole networks, against eager PyTorch and ONNX Runtime."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch

import opreg
from benchmarks.peers import normal, session_runner
from benchmarks.timing import check_agreement, interleaved
from examples import networks

CASES = [
    ("ResNet-18", lambda: networks.resnet(18), 1),
    ("ResNet-50", lambda: networks.resnet(50), 8),
    ("MobileNetV2", networks.mobilenet, 8),
]

PEAK = """
import re, sys, numpy
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
import opreg
bare = peak()
import opreg.interop.onnx
imported = peak()
graph = opreg.interop.onnx.load(sys.argv[1])
for _ in range(3):
    graph.run({"image": numpy.ones((1, 3, 224, 224), "float32")})
print(peak() - bare, peak() - imported)
"""


def report(rounds: int) -> dict[str, float]:
    """Print each network's time, and ResNet-18's memory. Return the times over ONNX Runtime's."""
    print(
        "| Milliseconds | opreg | Unoptimised | PyTorch | ONNX Runtime"
        " | Over ONNX Runtime | Largest difference |"
    )
    print(f"|---|{'--:|' * 6}")
    with TemporaryDirectory() as folder:
        paths = {name: Path(folder, f"{name}.onnx") for name, _, _ in CASES}
        ratios = {
            name: _compare(name, make(), batch, paths[name], rounds) for name, make, batch in CASES
        }
        _report_memory(paths["ResNet-18"])
    return ratios


def _compare(name: str, network: torch.nn.Module, batch: int, path: Path, rounds: int) -> float:
    feeds = {"image": normal(batch, 3, 224, 224)}
    graph, image = (
        opreg.interop.onnx.load(networks.export(network, path)),
        torch.tensor(feeds["image"]),
    )
    runners = {
        "opreg": lambda: graph.run(feeds)["result"],
        "unoptimised": lambda: graph.run(feeds, optimize=False)["result"],
        "PyTorch": torch.inference_mode()(lambda: network(image)),
        "ONNX Runtime": session_runner(path, feeds),
    }
    check_agreement(name, runners)
    difference = abs(runners["opreg"]() - runners["ONNX Runtime"]()).max()
    times = interleaved(runners, 2 * rounds)
    ratio = times["opreg"] / times["ONNX Runtime"]
    cells = " | ".join(f"{seconds * 1e3:.1f}" for seconds in times.values())
    print(f"| {name}, batch {batch} | {cells} | {ratio:.2f} | {difference:.0e} |", flush=True)
    return ratio


def _report_memory(external: Path) -> None:
    single, model = external.with_name("single.onnx"), onnx.load(external)
    onnx.save(model, single)
    print(
        f"\n| Peak MB for ResNet-18's {single.stat().st_size / 1e6:.0f} MB of weights"
        " | Above `import opreg` | Above `import opreg.interop.onnx` |"
    )
    print("|---|--:|--:|")
    for title, path in (("external weights", external), ("one file", single)):
        peaks = subprocess.check_output([sys.executable, "-c", PEAK, path], cwd=path.parent).split()
        print(f"| {title} | {' | '.join(f'{int(peak) / 1e6:.0f}' for peak in peaks)} |")
