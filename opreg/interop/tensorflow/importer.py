"""Builds a Graph from a GraphDef, by the specs' claims and the mapping functions."""

import inspect
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import filterfalse
from typing import Any

import numpy as np

from opreg.base.files import checked_path
from opreg.dtypes import is_among
from opreg.errors import ArgumentError, DTypeError, FormatError, OpError, about, did_you_mean
from opreg.graph.assembly import Assembly, check_size
from opreg.graph.graph import Graph
from opreg.graph.node import Node
from opreg.interop.importing import Claimed, Problems, call_function, choose_mapping
from opreg.interop.tensorflow.inlining import inlined, is_inner
from opreg.interop.tensorflow.mappings import FUNCTIONS
from opreg.interop.tensorflow.protos import array_of, dtype_of, read_graph_def, shape_of, value_of
from opreg.spec.model import OpSpec
from opreg.spec.registry import Registry
from opreg.spec.tensors import allowed_dtypes

# The ops that are parts of a graph's structure: their attributes, and how many inputs they take.
_STRUCTURAL = {
    "Placeholder": ({"dtype", "shape"}, 0),
    "PlaceholderWithDefault": ({"dtype", "shape"}, 1),
    "Const": ({"dtype", "value"}, 0),
    "Identity": ({"T"}, 1),
    "Shape": ({"T", "out_type"}, 1),
    "NoOp": (set(), 0),
}


def load(
    path: str | os.PathLike[str],
    *,
    outputs: Iterable[str] | None = None,
    registry: Registry | None = None,
) -> Graph:
    """Return the graph in a frozen GraphDef, binary or text, with TensorFlow's names for its nodes.

    Its outputs are the tensors that nothing consumes, unless `outputs` names them; then only what
    they need is imported. Whatever is not supported is listed in one OpError.
    """
    graph, path = Graph(registry=registry), checked_path(path)
    with about(str(path)):
        graph_def = read_graph_def(path)
        check_size(len(graph_def.node))
        bodies = (graph_def.node, *(function.node_def for function in graph_def.library.function))
        specs = graph._assembly.vocabulary.claiming({node.op for body in bodies for node in body})
        importer = _Importer(graph._assembly, specs, graph_def.versions.producer)
        definitions = inlined(graph_def, importer.place_of)
        nodes = {node.name: node for node in definitions}
        if len(nodes) < len(definitions) or "" in nodes:
            raise FormatError("its nodes must all have different names")
        wanted = (
            None
            if outputs is None
            else [outputs]
            if isinstance(outputs, str)
            else [*map(str, outputs)]
        )
        graph._assembly.reserved = set(nodes)
        for name in _in_order(nodes, wanted):
            importer.add(nodes[name])
        importer.problems.raise_any()
        for name in _unconsumed(graph, nodes) if wanted is None else wanted:
            graph.output(graph[name].name, name)
    return graph


def _producer(reference: str) -> str:
    return reference.removeprefix("^").partition(":")[0]


def _in_order(nodes: Mapping[str, Any], wanted: Sequence[str] | None) -> list[str]:
    """Return the nodes that are needed, each after those that it waits for."""
    waits_for: dict[str, list[str]] = {}
    roots = filterfalse(is_inner, nodes) if wanted is None else map(_producer, wanted)
    unvisited = list(roots)[::-1]
    while unvisited:
        name = unvisited.pop()
        if name not in nodes:
            raise FormatError(f"there is no node {name!r}{did_you_mean(name, nodes)}")
        if name not in waits_for:
            # A loop's back edge must not hide that its ops are not supported.
            is_back_edge = nodes[name].op == "NextIteration"
            waits_for[name] = [] if is_back_edge else [*map(_producer, nodes[name].input)]
            unvisited += waits_for[name]
    try:
        return list(TopologicalSorter(waits_for).static_order())
    except CycleError as error:
        raise FormatError(f"its nodes form a cycle: {' -> '.join(error.args[1][:10])}") from None


def _unconsumed(graph: Graph, nodes: Mapping[str, Any]) -> list[str]:
    consumed = {i.removesuffix(":0") for node in nodes.values() for i in node.input}
    tensors = (name for name in graph._assembly.nodes if _producer(name) in nodes)
    unconsumed = [name for name in tensors if name not in consumed and not is_inner(name)]
    inputs = graph.inputs
    return [name for name in unconsumed if name not in inputs] or unconsumed


class _Importer:
    """Adds nodes one by one. It notes a problem and goes on, so that all can be listed at once."""

    def __init__(self, assembly: Assembly, specs: Iterable[OpSpec], version: int) -> None:
        self._assembly, self._version = assembly, version
        self._claims: defaultdict[str, list[Claimed]] = defaultdict(list)
        for spec in specs:
            for claim in spec.tensorflow:
                for op in claim.op:
                    self._claims[op].append(Claimed(spec, claim))
        self._failed: set[str] = set()
        self.problems = Problems("tensorflow")

    def add(self, node: Any) -> None:
        """Add the node, unless it or one that it reads has a problem."""
        references = [reference for reference in node.input if not reference.startswith("^")]
        problems = self._attribute_problems(node)
        if not problems and self._failed.isdisjoint(map(_producer, references)):
            try:
                self._build(node, [self._assembly.find(reference) for reference in references])
                return
            except OpError as error:
                problems = [str(error)]
        self._failed.add(node.name)
        self.problems.note(node.op, node.name, problems)

    def place_of(self, op: str, output: str) -> int:
        """Return which of an op's outputs has this name, as a function's nodes spell them."""
        if op.startswith("FusedBatchNorm") or op == "TopKV2":
            return int(output not in ("y", "values"))
        several = (c.spec.outputs for c in self._claims[op] if len(c.spec.outputs) > 1)
        names = [y.name for y in next(several, ())] or [output]
        if output not in names:
            raise FormatError(f"{op} is in a function, so its op needs an output named {output!r}")
        return names.index(output)

    def _mapping(self, node: Any) -> Any:
        return choose_mapping(self._claims[node.op], FUNCTIONS.get(node.op))

    def _attribute_problems(self, node: Any) -> list[str]:
        try:
            mapping = None if node.op in _STRUCTURAL else self._mapping(node)
        except OpError as error:
            return [str(error)]
        problems = []
        for name in sorted(name for name in node.attr if not name.startswith("_")):
            try:
                _check_attribute(node, name, mapping)
            except OpError as error:
                problems.append(f"attribute {name}: {error}")
        return problems

    def _build(self, node: Any, inputs: list[Node]) -> None:
        if node.op not in _STRUCTURAL:
            self._call(node, inputs)
            return
        _check_count(inputs, _STRUCTURAL[node.op][1])
        assembly, attributes = self._assembly, node.attr
        if node.op == "Placeholder":
            shape = shape_of(attributes["shape"].shape) if "shape" in attributes else None
            # Until version 22, an empty shape meant an unknown one.
            shape = None if shape == [] and self._version < 22 else shape
            assembly.placeholder(node.name, shape, dtype_of(attributes["dtype"].type))
        elif node.op == "PlaceholderWithDefault":
            if (default := assembly.known_value(inputs[0])) is None:
                raise FormatError("its default must be a constant")
            shape = shape_of(attributes["shape"].shape)
            assembly.make_feedable(assembly.constant(default, node.name), shape)
        elif node.op == "Const":
            assembly.constant(array_of(attributes["value"].tensor), node.name)
        elif node.op == "Identity":
            assembly.identity(inputs[0], node.name)
        elif node.op == "Shape":
            dtype = value_of(attributes["out_type"]) if "out_type" in attributes else "int32"
            wide = assembly.shape_of(inputs[0], self._spare_name(node))
            assembly.add(assembly.built_in("cast"), [wide], {"dtype": dtype}, node.name)

    def _spare_name(self, node: Any) -> str:
        # TensorFlow's names have no spaces.
        return self._assembly.fresh_name(f"{node.name} as int64")

    def _call(self, node: Any, operands: list[Node]) -> None:
        mapping = self._mapping(node)
        attributes = {name: value_of(a) for name, a in node.attr.items() if name[:1] != "_"}
        if isinstance(mapping, Claimed):
            if mapping.claim.inputs:
                _check_count(operands, len(mapping.claim.inputs))
            outputs = mapping.add(self._assembly, operands, attributes, node.name)
        else:
            asked = inspect.signature(mapping).parameters
            plain = {n: v for n, v in attributes.items() if n in asked or not _is_of_types(v)}
            outputs = tuple(
                self._assembly.identity(result, f"{node.name}:{at}" if at else node.name)
                for at, result in enumerate(call_function(mapping, self._assembly, operands, plain))
            )
        # A type that no argument takes must only repeat what the tensors already say.
        dtypes = {tensor.dtype for tensor in (*operands, *outputs)}
        for name, value in attributes.items():
            if isinstance(value, np.dtype) and value not in dtypes:
                raise DTypeError(f"attribute {name} is {value}, but none of its tensors is")


def _is_of_types(value: Any) -> bool:
    return isinstance(value[0] if isinstance(value, tuple) and value else value, np.dtype)


def _check_attribute(node: Any, name: str, mapping: Any) -> None:
    if node.op in _STRUCTURAL:
        if name not in _STRUCTURAL[node.op][0]:
            raise FormatError("it is not supported")
        if node.attr[name].HasField("type"):
            dtype_of(node.attr[name].type)
        return
    value = value_of(node.attr[name])
    if not isinstance(mapping, Claimed):
        return
    if name in mapping.claim.attributes or not isinstance(value, np.dtype):
        mapping.check_attribute(name, value)
    elif name == "T" and not is_among(value, allowed_dtypes(mapping.claim.types)):
        raise DTypeError(f"{value} is not supported")


def _check_count(inputs: Sequence[Node], count: int) -> None:
    if len(inputs) != count:
        raise ArgumentError(f"it must have {count} inputs, but it has {len(inputs)}")
