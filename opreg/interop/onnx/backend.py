"""opreg behind ONNX's own interface for runtimes."""

from collections.abc import Mapping
from typing import Any

import onnx
from onnx.backend import base

from opreg.dtypes import as_dtype
from opreg.errors import ArgumentError, OpError
from opreg.graph.graph import Graph
from opreg.interop.onnx.importer import load
from opreg.interop.onnx.schemas import NEWEST
from opreg.spec.operands import as_array


class _Prepared(base.BackendRep):
    def __init__(self, graph: Graph, outputs: list[str]) -> None:
        self.graph, self._outputs = graph, outputs

    def run(self, inputs: Any, **_: Any) -> tuple[Any, ...]:
        """Return the outputs, by position or name, for inputs given either way, or for just one."""
        results = self.graph.run(_by_name(list(self.graph.inputs), inputs))
        outputs: Any = base.namedtupledict("Outputs", self._outputs)
        named: tuple[Any, ...] = outputs(*map(results.get, self._outputs))
        return named


def _by_name(names: list[str], inputs: Any) -> Mapping[str, Any]:
    if isinstance(inputs, Mapping):
        return inputs
    arrays = inputs if isinstance(inputs, list | tuple) else [inputs]
    if len(arrays) != len(names):
        raise ArgumentError(f"the inputs are {', '.join(names) or 'none'}, but got {len(arrays)}")
    return dict(zip(names, arrays, strict=True))


class Backend(base.Backend):
    """Runs models on the CPU. Each method takes `registry=`.

    >>> node = onnx.helper.make_node("Relu", ["x"], ["y"])
    >>> Backend.run_node(node, [[-1.0, 2.0]])["y"]
    array([0., 2.])
    """

    @classmethod
    def supports_device(cls, device: str) -> bool:
        """Return whether the device is the CPU."""
        return device.partition(":")[0] == "CPU"

    @classmethod
    def prepare(
        cls, model: onnx.ModelProto, device: str = "CPU", **options: Any
    ) -> base.BackendRep:
        """Return the model ready to run, or raise an OpError that lists what is unsupported."""
        if not cls.supports_device(device):
            raise ArgumentError(f"the device must be CPU, not {device!r}")
        graph = load(model, registry=options.get("registry"))
        given = [y.name for y in model.graph.output] if isinstance(model, onnx.ModelProto) else None
        return _Prepared(graph, given or list(graph.outputs))

    @classmethod
    def is_compatible(cls, model: onnx.ModelProto, device: str = "CPU", **options: Any) -> bool:
        """Return whether the model can be prepared."""
        try:
            cls.prepare(model, device, **options)
        except OpError:
            return False
        return True

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Any,
        device: str = "CPU",
        outputs_info: Any = None,
        **options: Any,
    ) -> tuple[Any, ...]:
        """Run one node, as it is in `opset_version`, by default the newest."""
        helper, given = onnx.helper, _by_name([name for name in node.input if name], inputs)
        arrays = {name: as_array(value) for name, value in given.items()}
        declared = [
            helper.make_tensor_value_info(
                name, helper.np_dtype_to_tensor_dtype(as_dtype(x.dtype)), x.shape
            )
            for name, x in arrays.items()
        ]
        outputs = [helper.make_empty_tensor_value_info(name) for name in node.output if name]
        version = options.get("opset_version", min(NEWEST, onnx.defs.onnx_opset_version()))
        model = helper.make_model(
            helper.make_graph([node], "node", declared, outputs),
            opset_imports=[helper.make_opsetid(node.domain, version)],
        )
        return cls.run_model(model, arrays, device, **options)
