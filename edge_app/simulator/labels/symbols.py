"""The barcode on a rendered label."""

from dataclasses import dataclass
from random import Random
from typing import Literal

import cv2
import numpy as np
import zxingcpp
from biip.checksums import gs1_standard_check_digit

from edge_app.label.base import Image
from edge_app.simulator.labels.content import Product, fill_shape

SymbolKind = Literal["gs1_128", "gs1_data_matrix", "qr", "code_128", "itf_14"]
_FORMATS = {
    "gs1_128": zxingcpp.BarcodeFormat.Code128,
    "gs1_data_matrix": zxingcpp.BarcodeFormat.DataMatrix,
    "qr": zxingcpp.BarcodeFormat.QRCode,
    "code_128": zxingcpp.BarcodeFormat.Code128,
    "itf_14": zxingcpp.BarcodeFormat.ITF,
}
# Elements of fixed length come first, which saves separators.
_GS1_ORDER = ("net_weight", "gross_weight", "production_date", "expiry_date", "batch", "box_number")
_EXAMPLE_PREFIX = "952"  # GS1 keeps it for demonstrations.


@dataclass(frozen=True)
class Symbol:
    kind: SymbolKind
    fields: tuple[str, ...]
    """Those whose values it carries."""
    gtin: str | None
    in_pounds: bool
    module_px: float
    bar_height: int

    @property
    def is_linear(self) -> bool:
        return self.kind not in ("gs1_data_matrix", "qr")

    @property
    def is_gs1(self) -> bool:
        return self.gtin is not None and self.kind != "itf_14"


def make_symbol(kind: SymbolKind, product: Product, random: Random) -> Symbol:
    item, has_gtin = fill_shape("9" * 9, random), True
    offered = [name for name in _GS1_ORDER if name in product.fields]
    if kind == "itf_14":
        carried = []
    elif kind == "code_128" or (kind == "qr" and random.random() < 0.4):
        codes = [name for name in offered if product.fields[name].type == "code"]
        carried, has_gtin = [random.choice(codes)], False
    else:
        count = random.randint(1, 3) if kind == "gs1_128" else random.randint(2, 5)
        carried = random.sample(offered, count)
    # A leading 9 marks an item of variable measure, which must then carry its measure.
    digits = f"{9 if 'net_weight' in carried else 1}{_EXAMPLE_PREFIX}{item}"
    modules = {"gs1_128": (2.4, 2.9), "code_128": (2.6, 4.0), "itf_14": (2.8, 4.0)}
    return Symbol(
        kind=kind,
        fields=tuple(name for name in offered if name in carried),
        gtin=f"{digits}{gs1_standard_check_digit(digits)}" if has_gtin else None,
        in_pounds=product.fields["net_weight"].unit.strip().lower() == "lb",
        module_px=random.uniform(*modules.get(kind, (4.5, 6.5))),
        bar_height=random.randint(70, 120),
    )


def elements(symbol: Symbol, values: dict[str, str]) -> list[str]:
    """The content as it is printed for people, one GS1 element at a time."""
    if not symbol.is_gs1:
        return [symbol.gtin or values[symbol.fields[0]]]
    return [f"(01){symbol.gtin}", *(_element(symbol, name, values[name]) for name in symbol.fields)]


def _element(symbol: Symbol, name: str, value: str) -> str:
    if name.endswith("_weight"):
        whole, decimals = value.split(".")
        identifier = (310 if name == "net_weight" else 330) + (10 if symbol.in_pounds else 0)
        return f"({identifier}{len(decimals)}){whole + decimals:0>6}"
    if name.endswith("_date"):
        return f"({11 if name == 'production_date' else 17}){value[2:].replace('-', '')}"
    return f"({10 if name == 'batch' else 21}){value}"


def draw_modules(content: str, kind: SymbolKind, is_gs1: bool, scale: int = 1) -> Image:
    options = {"gs1": True} if is_gs1 else {}
    if kind == "gs1_data_matrix":
        options["force_square"] = True
    barcode = zxingcpp.create_barcode(content, _FORMATS[kind], **options)
    return np.asarray(255 - np.array(barcode.to_image(scale=scale, add_quiet_zones=False)))


def draw_symbol(symbol: Symbol, values: dict[str, str]) -> Image:
    """Its ink, without the quiet zone."""
    content = "".join(elements(symbol, values))
    modules = draw_modules(content, symbol.kind, symbol.is_gs1)
    width = round(modules.shape[1] * symbol.module_px)
    if symbol.is_linear:
        row = np.repeat(modules[len(modules) // 2][None], 8, axis=1)
        bars = cv2.resize(row, (width, 1), interpolation=cv2.INTER_AREA)
        return np.asarray(bars.repeat(symbol.bar_height, axis=0))
    large = modules.repeat(8, axis=0).repeat(8, axis=1)
    return np.asarray(cv2.resize(large, (width, width), interpolation=cv2.INTER_AREA))
