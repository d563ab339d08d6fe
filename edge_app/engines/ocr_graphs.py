"""Rewrites of the recogniser that leave its answers as they were."""

import numpy as np
import onnx
from onnx import TensorProto, helper

from edge_app.engines.graph import Graph, attribute

TOP_CLASSES = 12
_GROUP = 64


def recognizer_graph(model: onnx.ModelProto, classes: int) -> Graph:
    """From grey lines [N, 1, 48, W] to each step's best probabilities, and their classes."""
    graph = Graph(model)
    _fold_biases(graph)
    _take_grey(graph)
    _pick_top_classes(graph, classes)
    return graph


def _fold_biases(graph: Graph) -> None:
    for convolution, addition in graph.chains("Conv", "Add"):
        bias = graph.operand(addition)
        channels = len(graph.constants[convolution.input[1]])
        if len(convolution.input) == 2 and bias is not None and bias.shape == (1, channels, 1, 1):
            convolution.input.append(graph.constant(bias.ravel()))
            convolution.output[0] = addition.output[0]
            graph.remove([addition])


def _take_grey(graph: Graph) -> None:
    (first,) = graph.consumers()[graph.inputs[0].name]
    first.input[1] = graph.constant(graph.constants[first.input[1]].sum(axis=1, keepdims=True))
    shape: list[int | str] = ["lines", 1, 48, "width"]
    graph.inputs = [helper.make_tensor_value_info(first.input[0], TensorProto.FLOAT, shape)]


def _pick_top_classes(graph: Graph, classes: int) -> None:
    """The best classes lie in the groups with the best maxima, and those are quick to find."""
    heads = list(graph.chains("MatMul", "Add", "Softmax"))
    if not heads or attribute(heads[-1][2], "axis", -1) not in (2, -1):
        raise ValueError("the recogniser does not end in a softmax over its classes")
    product, addition, softmax = heads[-1]
    weights, bias = graph.constants[product.input[1]], graph.operand(addition)
    if bias is None or weights.shape[1] != classes:
        raise ValueError(f"{weights.shape[1]} classes against a dictionary of {classes}")
    spare = -classes % _GROUP
    product.input[1] = graph.constant(np.pad(weights, ((0, 0), (0, spare))))
    addition.input[:] = [
        product.output[0],
        graph.constant(np.pad(bias, (0, spare), constant_values=-1e4)),
    ]

    def top(scores: str, names: tuple[str, str]) -> tuple[str, str]:
        count = graph.constant(np.array([TOP_CLASSES]))
        graph.nodes.append(helper.make_node("TopK", [scores, count], names, axis=2))
        return names

    grouped = graph.add("Reshape", softmax.output[0], np.array([0, 0, -1, _GROUP]))
    maxima = graph.reduce("ReduceMax", grouped, [3])
    _, groups = top(maxima, (graph.fresh_name(), graph.fresh_name()))
    firsts = graph.add(
        "Reshape", graph.add("Mul", groups, np.array(_GROUP)), np.array([0, 0, -1, 1])
    )
    members = graph.add(
        "Reshape", graph.add("Add", firsts, np.arange(_GROUP)), np.array([0, 0, -1])
    )
    candidates = graph.add("GatherElements", softmax.output[0], members, axis=2)
    _, places = top(candidates, ("top_scores", graph.fresh_name()))
    best = graph.add("GatherElements", members, places, axis=2)
    graph.add("Cast", best, to=TensorProto.INT32, output="top_classes")
    shape: list[int | str] = ["lines", "steps", TOP_CLASSES]
    graph.outputs = [
        helper.make_tensor_value_info("top_scores", TensorProto.FLOAT, shape),
        helper.make_tensor_value_info("top_classes", TensorProto.INT32, shape),
    ]
