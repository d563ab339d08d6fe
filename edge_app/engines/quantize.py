"""INT8 for the recogniser's wide matrix products, which are most of its cost on a CPU.

Weights are scaled by output channel. Activations are scaled anew at each run, so no picture can
fall outside a calibrated range. The stem, the depthwise convolutions and attention stay in FP32.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper

from edge_app.engines.engine import Arrays
from edge_app.engines.graph import RUNTIME_DOMAIN, Graph, attribute
from edge_app.engines.onnx_runtime import OnnxRuntimeEngine

_GELU = ("Div", "Erf", "Add", "Mul", "Mul")
_LEAST_HEAD_CLASSES = 1000
_WIDEST_WEIGHT = 127


def quantized(graph: Graph, samples: Sequence[Arrays]) -> tuple[Graph, list[Arrays]]:
    """An INT8 copy for ONNX Runtime, and what the FP32 graph answers for the samples.

    Rounding the weights shifts each channel's mean; the samples are for taking that shift out.
    """
    graph = graph.copy()
    blocks = _pointwise_blocks(graph)
    heads = [
        chain
        for chain in graph.chains("MatMul", "Add", "Softmax")
        if graph.constants.get(chain[0].input[1], np.empty(0)).shape[-1] >= _LEAST_HEAD_CLASSES
    ]
    axes = {node.input[0]: [0, 2, 3] for block in blocks for node in (block[0], block[-1])}
    means, answers = _means(graph, axes | {head[0].input[0]: [0, 1] for head in heads}, samples)

    def product(x: str, node: NodeProto, bias: Any, output: str = "") -> str:
        weights = graph.constants[node.input[1]]
        weights = weights[:, :, 0, 0].T if node.op_type == "Conv" else weights
        scales = np.maximum(np.abs(weights).max(axis=0), 1e-12) / _WIDEST_WEIGHT
        rounded = np.rint(weights / scales)
        mean = means[node.input[0]]
        shift = np.einsum("i,ij", mean, weights) - np.einsum("i,ij", mean, rounded) * scales
        kind, zero = (np.uint8, 128) if _signed_weights_overflow() else (np.int8, 0)
        inputs = (rounded + zero).astype(kind), scales, np.array(zero, kind), bias + shift
        return graph.add("DynamicQuantizeMatMul", x, *inputs, output=output, domain=RUNTIME_DOMAIN)

    consumers = graph.consumers()
    replaced = {id(chain[0]): chain for chain in (*blocks, *heads)}
    nodes, graph.nodes = graph.nodes, []
    gone: set[int] = set()
    for node in nodes:
        if id(node) in gone:
            continue
        chain = replaced.get(id(node))
        if chain is None:
            graph.nodes.append(node)
        elif node.op_type == "MatMul":
            product(node.input[0], node, graph.operand(chain[1]), chain[1].output[0])
            gone.add(id(chain[1]))
        else:
            last = chain[-1]
            x = graph.add("Transpose", node.input[0], perm=[0, 2, 3, 1])
            wide = product(x, node, graph.constants[node.input[2]])
            activated = graph.add("Gelu", wide, domain=RUNTIME_DOMAIN)
            y = product(activated, last, graph.constants[last.input[2]])
            after = consumers[last.output[0]]
            if len(after) == 1 and after[0].op_type == "Add" and node.input[0] in after[0].input:
                y, chain = graph.add("Add", x, y), [*chain, *after]
            graph.add("Transpose", y, perm=[0, 3, 1, 2], output=chain[-1].output[0])
            gone.update(map(id, chain))
    return graph, answers


def _pointwise_blocks(graph: Graph) -> list[list[NodeProto]]:
    """A 1x1 convolution, a spelled-out GELU and another 1x1 convolution."""

    def is_pointwise(node: NodeProto) -> bool:
        return (
            node.op_type == "Conv"
            and len(node.input) == 3
            and graph.constants[node.input[1]].shape[2:] == (1, 1)
            and attribute(node, "group", 1) == 1
            and attribute(node, "strides", [1, 1]) == [1, 1]
        )

    consumers = graph.consumers()
    blocks = []
    for chain in graph.chains(*_GELU, "Conv"):
        first = graph.producer(chain[0].input[0])
        feeds_only_gelu = [*map(id, consumers[first.output[0]])] == [id(chain[0]), id(chain[3])]
        if feeds_only_gelu and is_pointwise(first) and is_pointwise(chain[-1]):
            blocks.append([first, *chain])
    return blocks


def _means(
    graph: Graph, axes: dict[str, list[int]], samples: Sequence[Arrays]
) -> tuple[dict[str, NDArray[Any]], list[Arrays]]:
    probed = graph.copy()
    for name, over in axes.items():
        mean = probed.reduce("ReduceMean", name, over)
        probed.outputs.append(helper.make_tensor_value_info(mean, TensorProto.FLOAT, None))
    engine = OnnxRuntimeEngine(probed.to_bytes(), threads=1)
    runs = [engine.run(*sample) for sample in samples]
    count = len(graph.outputs)
    means = {
        name: np.mean([run[index] for run in runs], axis=0)
        for index, name in enumerate(axes, start=count)
    }
    return means, [run[:count] for run in runs]


@cache
def _signed_weights_overflow() -> bool:
    """An x86 CPU without VNNI adds their products in 16 bits. Unsigned ones are slow but exact."""
    x = helper.make_tensor_value_info("x", TensorProto.UINT8, [16, 64])
    y = helper.make_tensor_value_info("y", TensorProto.INT32, None)
    probe = Graph(
        helper.make_model(
            helper.make_graph([], "probe", [x], [y]), opset_imports=[helper.make_opsetid("", 11)]
        )
    )
    probe.add("MatMulInteger", "x", np.full((64, 64), 127, np.int8), output="y")
    (sums,) = OnnxRuntimeEngine(probe.to_bytes(), threads=1).run(np.full((16, 64), 255, np.uint8))
    return bool((sums != 64 * 255 * 127).any())
