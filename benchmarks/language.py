"""Pretrained transformers from Hugging Face, against ONNX Runtime."""

import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from huggingface_hub import hf_hub_download

import opreg
from benchmarks.peers import session_of
from benchmarks.timing import IDLE_SECONDS, interleaved
from examples.rank_sentences import MODEL

Run = Callable[[dict[str, Any]], list[Any]]
Runs = tuple[Run, Run]

DECODER = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPT, TOKENS, TURN = 16, 240, 16

PEAK = """
import pickle, re, sys
feeds = pickle.load(open(sys.argv[3], "rb"))
if sys.argv[1] == "opreg":
    import opreg
    run = opreg.interop.onnx.load(sys.argv[2]).run
else:
    import onnxruntime
    session = onnxruntime.InferenceSession(sys.argv[2])
    run = lambda feed: session.run(None, feed)
for feed in feeds:
    run(feed)
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def report(rounds: int) -> dict[str, float]:
    """Print the times and the peak memory, and return each over ONNX Runtime's."""
    print("| Milliseconds | opreg | ONNX Runtime | Over ONNX Runtime |\n|---|--:|--:|--:|")
    figures, peaks = {}, {}
    with TemporaryDirectory() as folder:
        for name, file in (("MiniLM", "model"), ("Quantised MiniLM", "model_quantized")):
            path = hf_hub_download(MODEL, f"onnx/{file}.onnx")
            figures[name] = max(_fixed(name, path, shape, rounds) for shape in ((1, 32), (8, 128)))
            figures[f"{name} stream"] = _stream(name, path)
            peaks[name] = path, [sentences(1, 20), sentences(1, 40), sentences(8, 128)]
        for dynamo in (False, True):
            name = f"SmolLM2, {'dynamo' if dynamo else 'traced'}"
            path, first = _exported(Path(folder, f"{dynamo}.onnx"), dynamo)
            ratio, feeds = generate(name, path, first)
            figures["SmolLM2"] = max(ratio, figures.get("SmolLM2", 0))
            peaks[name] = path, feeds
        print("\n| Peak MB of the process | opreg | ONNX Runtime | Over ONNX Runtime |")
        print("|---|--:|--:|--:|")
        ratios = [peak(name, *given, Path(folder, "feeds.pickle")) for name, given in peaks.items()]
    return figures | {"language memory": max(ratios)}


def sentences(batch: int, length: int) -> dict[str, Any]:
    """Return MiniLM's inputs for random words."""
    ids = np.random.default_rng(length).integers(1000, 30000, (batch, length))
    return {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}


def _runs(path: Any) -> Runs:
    graph, session = opreg.interop.onnx.load(path), session_of(path)
    return lambda feeds: [*graph.run(feeds).values()], lambda feeds: session.run(None, feeds)


def _row(title: str, ours: float, theirs: float, scale: float = 1e3) -> float:
    print(
        f"| {title} | {ours * scale:.1f} | {theirs * scale:.1f} | {ours / theirs:.2f} |", flush=True
    )
    return ours / theirs


def _fixed(name: str, path: Any, shape: tuple[int, int], rounds: int) -> float:
    feeds, (ours, theirs) = sentences(*shape), _runs(path)
    (found,), (wanted,) = ours(feeds), theirs(feeds)
    # A last bit can tip a rounding to 8 bits.
    if np.linalg.norm(found - wanted) > (0.2 if "Quant" in name else 1e-5) * np.linalg.norm(wanted):
        raise AssertionError(f"{name}: the results differ")
    times = interleaved({"ours": lambda: ours(feeds), "theirs": lambda: theirs(feeds)}, 2 * rounds)
    return _row(f"{name}, {shape[0]} by {shape[1]} tokens", *times.values())


def _timed(run: Run, feeds: dict[str, Any], times: list[float]) -> list[Any]:
    start = time.perf_counter()
    results = run(feeds)
    times.append(time.perf_counter() - start)
    return results


def _turns(count: int) -> Iterable[tuple[int, range]]:
    for start in range(0, count, TURN):
        for library in (0, 1):
            time.sleep(IDLE_SECONDS)
            yield library, range(start, min(start + TURN, count))


def _both_rows(title: str, times: Sequence[list[float]]) -> float:
    """The first calls rewrite the graph, for their own shapes and then for all."""
    _row(f"{title}: the first {TURN} in all", *(sum(each[:TURN]) for each in times), 1e3)
    _row(f"{title}: the median of the rest", *(median(each[TURN:]) for each in times), 1e3)
    return _row(f"{title}: their mean", *(float(np.mean(each[TURN:])) for each in times), 1e3)


def _stream(name: str, path: Any) -> float:
    runs, lengths = _runs(path), np.random.default_rng(0).permutation(range(4, 180)).tolist()
    times: tuple[list[float], ...] = [], []
    for library, turn in _turns(len(lengths)):
        for feeds in [sentences(1, lengths[at]) for at in turn]:
            _timed(runs[library], feeds, times[library])
    return _both_rows(f"{name}, {len(lengths)} new lengths", times)


def _exported(path: Path, dynamo: bool) -> tuple[Any, dict[str, Any]]:
    exported = import_module("tests.interop.exported")
    model = exported.transformers.AutoModelForCausalLM.from_pretrained(DECODER, dtype=torch.float32)
    network, inputs = exported.with_cache(model)
    first = exported.prompted(inputs, [*range(1000, 1000 + PROMPT)])
    return exported.export(network, inputs, path, dynamo), first


def generate(name: str, path: Any, first: dict[str, Any]) -> tuple[float, list[Any]]:
    """Time each token, with a cache that grows. Return the ratio, and the feeds of a few steps."""
    runs, feeds, kept = _runs(path), [first, first], []
    times: tuple[list[float], ...] = [], []
    tokens: tuple[list[int], ...] = [], []
    for library, turn in _turns(TOKENS):
        for at in turn:
            kept += [feeds[0]] * (library == 0 and at in (0, 1, 2, TOKENS - 1))
            logits, *past = _timed(runs[library], feeds[library], times[library])
            tokens[library].append(int(logits[0, -1].argmax()))
            mask = np.ones((1, past[0].shape[2] + 1), np.int64)
            feeds[library] = dict(
                zip(first, [np.array([tokens[0][at : at + 1]]), mask, *past], strict=True)
            )
    if np.mean(np.equal(*tokens)) < 0.99:
        raise AssertionError(f"{name}: the tokens differ")
    return _both_rows(f"{name}, {TOKENS} tokens", times), kept


def peak(name: str, path: Any, feeds: Sequence[Any], file: Path) -> float:
    """Print and return the ratio of the most memory that a process needs to load and run it."""
    file.write_bytes(pickle.dumps(feeds))
    commands = ([sys.executable, "-c", PEAK, each, path, file] for each in ("opreg", "onnxruntime"))
    return _row(name, *(float(subprocess.check_output(command)) for command in commands), 1024e-6)
