"""Each network's shapes, and the pictures on which an engine must agree with ONNX Runtime."""

from collections.abc import Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
import yaml
from numpy.typing import NDArray

from edge_app.engines import batching
from edge_app.engines.engine import Arrays, Engine, EngineError, Shape
from edge_app.engines.graph import Graph
from edge_app.engines.network import Network, batched_network, check_numbers, shapes_of
from edge_app.engines.ocr_graphs import recognizer_graph
from edge_app.engines.onnx_runtime import OnnxRuntimeEngine
from edge_app.engines.quantize import quantized
from edge_app.engines.weights import Weights
from edge_app.label.base import Image
from edge_app.packaged import MODELS
from edge_app.reader.ocr import damage
from edge_app.reader.ocr.detector import picture_input
from edge_app.reader.ocr.recognizer import LINE_HEIGHT_PX, Glyph, decode, line_input, spell

REFERENCE = Path(__file__).with_name("reference")
_LINE_WIDTHS_PX = (256, 216, 200, 288, 240, 304)
_CONFIDENCE_TOLERANCE = 0.05
_DETECTOR_SIDE_PX = 1280
# The least, usual and greatest size of the free axis of each such input of our own networks.
_FREE_SIZES = {"strip": (32, 256, 1024), "letters": (8, 64, 256), "planes": (16, 96, 1024)}


def model_files(weights: Weights) -> dict[str, Path]:
    return {"detector": weights.detector, "recognizer": weights.recognizer} | _own_files(weights)


def _own_files(weights: Weights) -> dict[str, Path]:
    ocr = (weights.detector.resolve(), weights.recognizer.resolve())
    return {p.stem: p for p in sorted(MODELS.glob("*.onnx")) if p.resolve() not in ocr}


@cache
def reference_sheet() -> Image:
    """Lines of print, each 48 pixels high. `reference/lines.txt` has their text."""
    picture = cv2.imread(str(REFERENCE / "lines.png"), cv2.IMREAD_GRAYSCALE)
    if picture is None:
        raise EngineError("the reference picture is missing; reinstall Labelgate")
    return picture


def reference_lines() -> list[Image]:
    lines = np.split(reference_sheet(), len(_LINE_WIDTHS_PX))
    return [
        cv2.resize(line, (width, LINE_HEIGHT_PX))
        for line, width in zip(lines, _LINE_WIDTHS_PX, strict=True)
    ]


class Recognition:
    """The recogniser in the form that each back end wants."""

    def __init__(self, path: Path) -> None:
        model = onnx.load(path)
        self.classes = ["", *dictionary_of(path, model), " "]
        self._graph = recognizer_graph(model, len(self.classes))
        self._lines = [line_input(line) for line in reference_lines()]

    def in_fp32(self) -> Engine:
        return OnnxRuntimeEngine(self._graph.to_bytes(), threads=1)

    def in_int8(self) -> Engine:
        graph, expected = quantized(self._graph, [[line] for line in self._lines])
        engine = OnnxRuntimeEngine(graph.to_bytes(), threads=1)
        self._compare(expected, [engine.run(line) for line in self._lines])
        return engine

    def network(self) -> Network:
        return batched_network(
            "recognizer",
            self._graph,
            batching.LINES,
            [[line] for line in self._lines],
            lambda index: self._expected[index],
            lambda found, expected: self._compare([expected], [found]),
        )

    @cached_property
    def _expected(self) -> list[Arrays]:
        engine = self.in_fp32()
        return [engine.run(line) for line in self._lines]

    def _compare(self, expected: Sequence[Arrays], found: Sequence[Arrays]) -> None:
        for theirs, ours in zip(
            map(self._printed, expected), map(self._printed, found), strict=True
        ):
            if spell(ours) != spell(theirs):
                raise EngineError(f"it reads {spell(ours)!r} for {spell(theirs)!r}")
            gaps = (abs(a.confidence - b.confidence) for a, b in zip(ours, theirs, strict=True))
            if (gap := max(gaps, default=0)) > _CONFIDENCE_TOLERANCE:
                raise EngineError(f"its confidence in {spell(ours)!r} is off by {gap:.2f}")

    def _printed(self, outputs: Arrays) -> list[Glyph]:
        scores, indices = outputs
        if indices.min() < 0 or indices.max() >= len(self.classes):
            raise EngineError("it names classes that do not exist")
        glyphs = decode(scores[0], indices[0], self.classes, step_px=8)
        return [glyph for glyph in glyphs if glyph.character != " "]


def all_networks(weights: Weights, recognition: Recognition) -> list[Network]:
    own = [_own(name, path) for name, path in _own_files(weights).items()]
    return [_detector(weights.detector), recognition.network(), *own]


def _detector(path: Path) -> Network:
    sizes = ((512, 384), (256, 288))
    samples = [[picture_input(cv2.resize(reference_sheet(), size))] for size in sizes]
    return Network(
        "detector",
        path.read_bytes(),
        smallest=((1, 3, 32, 32),),
        largest=((1, 3, _DETECTOR_SIDE_PX, _DETECTOR_SIDE_PX),),
        sample=samples[0],
        check=partial(_check_against_file, path, samples),
    )


def _own(name: str, path: Path) -> Network:
    model = path.read_bytes()
    graph = Graph(onnx.load_from_string(model))
    smallest, usual, largest = (
        tuple(_shape(name, each, which) for each in graph.inputs) for which in range(3)
    )
    samples = [
        [_reference_input(graph, *pair, seed) for pair in zip(graph.inputs, shapes, strict=True)]
        for seed, shapes in enumerate((usual, usual, smallest))
    ]
    if path == damage.MODEL:
        answer = cache(lambda i: OnnxRuntimeEngine(path, 1).run(*samples[i]))
        return batched_network(name, graph, batching.STRIPS, samples, answer)
    check = partial(_check_against_file, path, samples)
    return Network(name, model, smallest, largest, samples[0], check, (shapes_of(samples[0]),))


def _check_against_file(path: Path, samples: Sequence[Arrays], engine: Engine) -> None:
    check_numbers(OnnxRuntimeEngine(path), samples, engine)


def _shape(network: str, tensor: onnx.ValueInfoProto, which: int) -> Shape:
    """An input's shape for one item. A free first axis is the batch."""
    first, *others = (axis.dim_value for axis in tensor.type.tensor_type.shape.dim)
    if 0 in others and tensor.name not in _FREE_SIZES:
        raise EngineError(f"the {network}'s input {tensor.name} has a free axis of unknown range")
    return (first or 1, *(size or _FREE_SIZES[tensor.name][which] for size in others))


def _reference_input(
    graph: Graph, tensor: onnx.ValueInfoProto, shape: Shape, seed: int
) -> NDArray[Any]:
    """The reference picture for what takes pictures, and seeded numbers for the rest."""
    dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.type.tensor_type.elem_type)
    random = np.random.default_rng(seed)
    if dtype.kind != "f":
        users = graph.consumers()[tensor.name]
        tables = [graph.operand(node) for node in users if node.op_type == "Gather"]
        entries = min((len(table) for table in tables if table is not None), default=2)
        return random.integers(entries, size=shape).astype(dtype)
    if len(shape) < 4:
        return random.random(shape).astype(dtype)
    picture = reference_lines()[seed] if shape[-2] <= LINE_HEIGHT_PX else reference_sheet()
    resized = cv2.resize(np.rot90(picture, 2 * seed), shape[:-3:-1], interpolation=cv2.INTER_AREA)
    return np.broadcast_to(1 - resized / 255, shape).astype(dtype, order="C")


def dictionary_of(path: Path, model: onnx.ModelProto) -> list[str]:
    """The recogniser's characters: inside rapidocr's file, or in the official inference.yml."""
    for entry in model.metadata_props:
        if entry.key == "character":
            # Not splitlines() or strip(): one entry is an ideographic space.
            return str(entry.value).removesuffix("\n").split("\n")
    with path.with_name("inference.yml").open("rb") as file:
        description = yaml.load(file, yaml.CBaseLoader)
    return list(description["PostProcess"]["character_dict"])


def with_dictionary(model: onnx.ModelProto, dictionary: Sequence[str]) -> bytes:
    """A recogniser as one file, which needs no inference.yml beside it."""
    others = {entry.key: entry.value for entry in model.metadata_props}
    onnx.helper.set_model_props(model, others | {"character": "\n".join(dictionary)})
    return bytes(model.SerializeToString())
