"""Builds a Graph from an ONNX model, by the specs' claims and the mapping functions."""

import inspect
import math
import os
from collections.abc import Sequence
from itertools import starmap
from pathlib import Path
from typing import Any

import onnx
from onnx.defs import OpSchema

from opreg.base.files import checked_path
from opreg.dtypes import arithmetic, is_among
from opreg.errors import ArgumentTypeError, DTypeError, FormatError, OpError, about, brief
from opreg.graph.assembly import Assembly, check_size
from opreg.graph.graph import Graph
from opreg.graph.node import Node
from opreg.interop.importing import Claimed, MappingOps, Problems, call_function, choose_mapping
from opreg.interop.onnx.definitions import (
    better_version,
    by_body,
    by_converter,
    has_body,
    output_dtypes,
)
from opreg.interop.onnx.inlining import Step, count_nodes, in_order, inlined
from opreg.interop.onnx.mappings import ANY_VERSION, FUNCTIONS
from opreg.interop.onnx.protos import (
    array_of,
    check_text,
    dims_of,
    type_of,
    value_of,
)
from opreg.interop.onnx.reading import read_model
from opreg.interop.onnx.schemas import check_node, check_types, domain_of, float_defaults, schema_of
from opreg.spec.built_ins import is_built_in
from opreg.spec.claims import OnnxClaim
from opreg.spec.model import OpSpec
from opreg.spec.registry import Registry
from opreg.spec.tensors import allowed_dtypes


def load(
    model: str | os.PathLike[str] | onnx.ModelProto, *, registry: Registry | None = None
) -> Graph:
    """Return the graph of a model, or of the one in a file, with ONNX's names for its tensors.

    Initializers become constants, which may be fed if they are inputs too. Whatever is not
    supported is listed in one OpError.
    """
    if not isinstance(model, str | os.PathLike | onnx.ModelProto):
        raise ArgumentTypeError(f"expected an ONNX model or its path, not {brief(model)}")
    graph, path = (
        Graph(registry=registry),
        None if isinstance(model, onnx.ModelProto) else checked_path(model),
    )
    with about(str(path or "ONNX model")):
        importer = _Importer(graph._assembly, path and path.parent)
        for name in importer.add_model(importer.add_weights(path or model)):
            graph.output(name, name)
    return graph


class _Importer:
    """Adds nodes in order. After a problem it goes on with stand-ins, so that all can be listed."""

    def __init__(self, assembly: Assembly, folder: Path | None) -> None:
        self._assembly, self._folder, self._problems = assembly, folder, Problems("onnx")
        self._tensors: dict[str, Node] = {}
        self._doubtful: set[str] = set()
        self._claims: dict[str, list[tuple[OpSpec, OnnxClaim]]] = {}

    def add_weights(self, given: Any) -> onnx.ModelProto:
        """Add the initializers, and return the model without them."""
        model, tensors = (
            read_model(given) if isinstance(given, Path) else (given, [*given.graph.initializer])
        )
        if not model.graph.output or not model.opset_import:
            raise FormatError("not a whole ONNX model: it must have outputs and an operator set")
        check_size(len(tensors) + len(model.graph.input) + count_nodes(model))
        check_text(model)
        inputs = {given.name: given.type for given in model.graph.input}
        tensors.reverse()
        while tensors:
            check_text(tensor := tensors.pop())
            try:
                array = array_of(tensor, self._folder)
                self._define(tensor.name, node := self._assembly.constant(array, tensor.name))
                if tensor.name in inputs:
                    self._assembly.make_feedable(node, dims_of(inputs[tensor.name]))
            except OpError as error:
                self._fail("initializer", tensor.name, [error], [tensor.name])
        for sparse in model.graph.sparse_initializer:
            name = sparse.values.name
            self._fail("initializer", name, ["a sparse tensor is not supported"], [name])
        parts = {part: getattr(model.graph, part) for part in ("node", "input", "output")}
        rest = {part: getattr(model, part) for part in ("ir_version", "opset_import", "functions")}
        return onnx.ModelProto(graph=onnx.GraphProto(**parts), **rest)

    def add_model(self, model: onnx.ModelProto) -> list[str]:
        """Add the inputs and the nodes, and return the names of the outputs."""
        graph, weights = model.graph, set(self._tensors)
        sources = [*weights, *(given.name for given in graph.input)]
        steps = list(inlined(model, sources, self._claims_on))
        self._assembly.reserved = {name for step in steps for name in step.node.output}
        for given in (given for given in graph.input if given.name not in weights):
            try:
                self._define(
                    given.name, self._assembly.placeholder(given.name, *type_of(given.type))
                )
            except OpError as error:
                self._fail("input", given.name, [error], [given.name])
        for step in in_order(steps):
            self._add_step(step)
        for output in graph.output:
            try:
                self._check_output(output)
            except OpError as error:
                self._problems.note("output", output.name, [error])
        self._problems.raise_any()
        return [output.name for output in graph.output]

    def _check_output(self, output: onnx.ValueInfoProto) -> None:
        found = self._tensor(output.name).dtype
        declared = type_of(output.type)[1] if output.type.tensor_type.elem_type else found
        if found != declared and output.name not in self._doubtful:
            raise DTypeError(f"it is declared as {declared}, but it is {found}")

    def _tensor(self, name: str) -> Node:
        if name not in self._tensors:
            raise FormatError(f"nothing before it makes the tensor {name!r}")
        return self._tensors[name]

    def _define(self, name: str, node: Node) -> None:
        if not name or name in self._tensors:
            raise FormatError(f"each tensor must have a name of its own, but one is {name!r}")
        self._tensors[name] = node if node.name == name else self._assembly.identity(node, name)

    def _fail(
        self, subject: str, place: str, problems: Sequence[Any], outputs: Sequence[str]
    ) -> None:
        self._problems.note(subject, place, problems)
        self._doubtful.update(outputs)
        for name in outputs:
            stand_in = self._assembly.placeholder(
                self._assembly.fresh_name("stand-in"), None, "float32"
            )
            self._tensors.setdefault(name, stand_in)

    def _add_step(self, step: Step) -> None:
        node = step.node
        outputs = [name for name in node.output if name]
        doubtful = not self._doubtful.isdisjoint(node.input)
        problems: list[Any] = []
        try:
            operands = [self._tensor(name) if name else None for name in node.input]
            results = self._results(step, operands, doubtful, problems)
            for name, result in zip(node.output, results, strict=False):
                if name and result is not None:
                    self._define(name, result)
        except OpError as error:
            # On a stand-in, only what is wrong with the node itself can be trusted.
            problems += [error] if isinstance(error, FormatError) or not doubtful else []
        if problems or doubtful:
            subject = ".".join(filter(None, (domain_of(node), node.op_type)))
            self._fail(subject, node.name or ", ".join(outputs), problems, outputs)

    def _claims_on(self, step: Step) -> list[Claimed]:
        op, domain = step.node.op_type, domain_of(step.node)
        if op not in self._claims:
            specs = self._assembly.vocabulary.claiming({op})
            pairs = [(spec, claim) for spec in specs for claim in spec.onnx if op in claim.op]
            self._claims[op] = sorted(pairs, key=lambda pair: pair[1].since)
        version = step.opsets.get(domain, -math.inf)
        # Of each spec's claims, the latest holds.
        latest = {
            s: c for s, c in self._claims[op] if domain_of(c) == domain and c.since <= version
        }
        return [*starmap(Claimed, latest.items())]

    def _results(
        self, step: Step, operands: list[Node | None], doubtful: bool, problems: list[Any]
    ) -> Sequence[Node | None]:
        """Add a node, unless its attributes have problems, and return a tensor for each output."""
        (node, opsets), domain = step, domain_of(step.node)
        if domain not in opsets:
            raise FormatError("the model names no version of its domain")
        claims, schema = self._claims_on(step), schema_of(node, opsets)
        function = None if domain else FUNCTIONS.get(node.op_type)
        is_users = not all(is_built_in(claimed.spec) for claimed in claims)
        may_convert = not is_users and node.op_type not in ANY_VERSION
        if schema and may_convert and (version := better_version(schema, bool(claims or function))):
            check_node(node, opsets)
            newer = by_converter(step, operands, version)
            made = self._through(newer, node, operands, doubtful, problems)
            return made if doubtful else self._as_inferred(made, step, schema, operands)
        if schema and not (claims or function) and has_body(schema):
            check_node(node, opsets)
            if doubtful:
                return ()
            check_types(schema, operands)
            with about("in ONNX's definition of it"):
                return self._by_body(step, schema, operands, problems)
        mapping = choose_mapping(claims, function)
        attributes: dict[str, Any] = float_defaults(schema) if schema else {}
        for attribute in node.attribute:
            try:
                attributes[attribute.name] = value = value_of(attribute, self._folder)
                if isinstance(mapping, Claimed):
                    mapping.check_attribute(attribute.name, value)
            except OpError as error:
                problems.append(f"attribute {attribute.name}: {error}")
        if problems:
            return ()
        if schema:
            check_node(node, opsets)
        if schema and not doubtful:
            check_types(schema, operands)
        while operands and operands[-1] is None:
            operands = operands[:-1]
        wanted = max((at + 1 for at, name in enumerate(node.output) if name), default=0)
        results = self._apply(mapping, operands, attributes, len(node.output))
        if wanted > len(results):
            raise FormatError(f"output {len(results)} is not supported")
        return results

    def _by_body(
        self, step: Step, schema: OpSchema, operands: Sequence[Node | None], problems: list[Any]
    ) -> Sequence[Node | None]:
        """Add ONNX's definition of a node. As in a body of ours, narrow floats are rounded once."""
        ops = MappingOps(self._assembly)
        wide = [x if x is None else ops.to(x, arithmetic(x.dtype)) for x in operands]
        results = self._through(by_body(step, schema, wide), step.node, wide, False, problems)
        is_same = all(x is y for x, y in zip(operands, wide, strict=True))
        return results if is_same else self._as_inferred(results, step, schema, operands)

    def _as_inferred(
        self, results: Sequence[Node | None], step: Step, schema: OpSchema, operands: Sequence[Any]
    ) -> Sequence[Node | None]:
        """Return what stands for a node's outputs, in the dtypes that the node itself has."""
        ops = MappingOps(self._assembly)
        pairs = zip(results, output_dtypes(step, schema, operands), strict=False)
        return [y if y is None or dtype is None else ops.to(y, dtype) for y, dtype in pairs]

    def _through(
        self,
        steps: Sequence[Step],
        node: onnx.NodeProto,
        operands: Sequence[Node | None],
        doubtful: bool,
        problems: list[Any],
    ) -> list[Node | None]:
        """Add the steps that stand for a node. The tensors between them have no names of ONNX's."""
        tensors = {"": None} | dict(zip(node.input, operands, strict=True))
        for step in steps:
            inner = step.node
            with about("" if inner.op_type == node.op_type else inner.op_type):
                results = self._results(step, [*map(tensors.get, inner.input)], doubtful, problems)
            if not results:
                return []
            tensors |= {name: y for name, y in zip(inner.output, results, strict=False) if name}
        if missing := [at for at, name in enumerate(node.output) if name not in tensors]:
            raise FormatError(f"output {missing[0]} is not supported")
        return [tensors[name] for name in node.output]

    def _apply(
        self, mapping: Any, operands: list[Node | None], attributes: dict[str, Any], count: int
    ) -> tuple[Node, ...]:
        if not isinstance(mapping, Claimed):
            counts = "output_count" in inspect.signature(mapping).parameters
            extra = {"output_count": count} if counts else {}
            return call_function(mapping, self._assembly, operands, attributes | extra)
        first = operands[0] if operands else None
        if first is not None and not is_among(first.dtype, allowed_dtypes(mapping.claim.types)):
            raise DTypeError(f"{first.dtype} is not supported")
        return mapping.add(self._assembly, operands, attributes, None)
