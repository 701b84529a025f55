"""`opreg infer` and `opreg run` on a model file, in place of an op."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from opreg import interop
from opreg.cli.common import by_name, load_ops
from opreg.errors import ArgumentError
from opreg.graph import Graph, Node
from opreg.graph.entries import with_inputs
from opreg.graph.schedule import check_shapes
from opreg.shapes.tensor_type import parse_tensor_type
from opreg.spec.registry import default_registry

SUFFIXES = (".onnx", ".pb", ".pbtxt", ".opreg")


def is_model(word: str) -> bool:
    """Return whether a command's OP is a model file."""
    return word not in default_registry and Path(word).suffix.lower() in SUFFIXES


def load_model(options: argparse.Namespace) -> Graph:
    """Return the graph in the file, by its suffix, once any `--load` ops are in."""
    for path in options.load:
        load_ops(path)
    suffix = Path(options.op).suffix.lower()
    if suffix == ".opreg":
        return Graph.load(options.op)
    graph: Graph = (interop.onnx if suffix == ".onnx" else interop.tensorflow).load(options.op)
    return graph


def inferred_outputs(graph: Graph, words: Sequence[str]) -> dict[str, Node]:
    """Return the outputs, typed for these shapes of the inputs. A bare shape keeps the dtype."""
    shapes = {}
    for name, text in by_name(words, list(graph.inputs), "the model's inputs").items():
        given, declared = parse_tensor_type(text), graph[name]
        if text.partition("[")[0].strip() and "[" in text and given.dtype != declared.dtype:
            raise ArgumentError(f"{name} is {declared.dtype}, not {given.dtype}")
        shapes[declared] = given.shape
    check_shapes(shapes)
    retyped = with_inputs(graph._assembly, shapes) if shapes else graph._assembly
    return {name: retyped.find(name) for name in graph.outputs}
