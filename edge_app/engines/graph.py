"""An ONNX model in a form that is easy to rewrite."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy, deepcopy
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, helper, numpy_helper

RUNTIME_DOMAIN = "com.microsoft"
"""ONNX Runtime's own operators, which TensorRT does not parse."""


def attribute(node: NodeProto, name: str, default: Any = None) -> Any:
    return next((helper.get_attribute_value(a) for a in node.attribute if a.name == name), default)


class Graph:
    """Constants are arrays by name and Identity nodes are gone, whichever tool exported it."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self.opset = next(each.version for each in model.opset_import if each.domain == "")
        self.constants: dict[str, NDArray[Any]] = {
            each.name: numpy_helper.to_array(each) for each in model.graph.initializer
        }
        # Copies, as a part of a parsed model would keep the whole of it in memory.
        self.inputs = [deepcopy(i) for i in model.graph.input if i.name not in self.constants]
        self.outputs = [deepcopy(each) for each in model.graph.output]
        self.nodes: list[NodeProto] = []
        self._names = 0
        outputs = {each.name for each in self.outputs}
        same: dict[str, str] = {}
        for node in map(deepcopy, model.graph.node):
            node.input[:] = [same.get(name, name) for name in node.input]
            if node.op_type == "Constant" and node.attribute[0].name == "value":
                self.constants[node.output[0]] = numpy_helper.to_array(node.attribute[0].t)
            elif node.op_type == "Identity" and node.output[0] not in outputs:
                same[node.output[0]] = node.input[0]
            elif node.op_type == "Reshape" and all(name in self.constants for name in node.input):
                value, shape = (self.constants[name] for name in node.input)
                sizes = [size or value.shape[axis] for axis, size in enumerate(shape)]
                self.constants[node.output[0]] = value.reshape(sizes)
            else:
                self.nodes.append(node)

    def copy(self) -> "Graph":
        """A copy that can be rewritten on its own. The arrays are shared, as they never change."""
        other = copy(self)
        other.constants = dict(self.constants)
        other.nodes = [*map(deepcopy, self.nodes)]
        other.inputs, other.outputs = list(self.inputs), list(self.outputs)
        return other

    def fresh_name(self) -> str:
        self._names += 1
        return f"labelgate.{self._names}"

    def constant(self, value: NDArray[Any]) -> str:
        name = self.fresh_name()
        self.constants[name] = value
        return name

    def add(self, operator: str, *inputs: str | NDArray[Any], output: str = "", **more: Any) -> str:
        """Append a node, and give the name of its output. An array becomes a constant."""
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        output = output or self.fresh_name()
        self.nodes.append(helper.make_node(operator, names, [output], **more))
        return output

    def reduce(self, operator: str, name: str, axes: list[int]) -> str:
        if self.opset < 18:
            return self.add(operator, name, axes=axes, keepdims=0)
        return self.add(operator, name, np.array(axes), keepdims=0)

    def producer(self, name: str) -> NodeProto:
        return next(node for node in self.nodes if name in node.output)

    def consumers(self) -> dict[str, list[NodeProto]]:
        found = defaultdict(list)
        for node in self.nodes:
            for name in node.input:
                found[name].append(node)
        return found

    def chains(self, *operators: str) -> Iterator[list[NodeProto]]:
        """Runs of nodes of these kinds, in which each feeds the next and nothing else."""
        consumers = self.consumers()
        for node in [node for node in self.nodes if node.op_type == operators[0]]:
            chain = [node]
            for operator in operators[1:]:
                following = consumers[chain[-1].output[0]]
                if [each.op_type for each in following] != [operator]:
                    break
                chain.append(following[0])
            else:
                yield chain

    def operand(self, node: NodeProto) -> NDArray[Any] | None:
        """The constant among a node's inputs."""
        return next((self.constants[name] for name in node.input if name in self.constants), None)

    def remove(self, nodes: Sequence[NodeProto]) -> None:
        gone = set(map(id, nodes))
        self.nodes = [node for node in self.nodes if id(node) not in gone]

    def to_model(self) -> onnx.ModelProto:
        """An ONNX model of only the nodes that the outputs depend on."""
        needed = {each.name for each in self.outputs}
        kept = []
        for node in reversed(self.nodes):
            if needed.intersection(node.output):
                needed.update(node.input)
                kept.append(node)
        opsets = [helper.make_opsetid("", self.opset)]
        if any(node.domain == RUNTIME_DOMAIN for node in kept):
            opsets.append(helper.make_opsetid(RUNTIME_DOMAIN, 1))
        model = helper.make_model(
            helper.make_graph(kept[::-1], "labelgate", self.inputs, self.outputs),
            opset_imports=opsets,
            ir_version=8,
        )
        model.graph.initializer.extend(
            numpy_helper.from_array(np.asarray(value), name)
            for name, value in self.constants.items()
            if name in needed
        )
        return model

    def to_bytes(self) -> bytes:
        return bytes(self.to_model().SerializeToString())
