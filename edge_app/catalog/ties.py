"""Which of a label's values each column holds."""

import re
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from edge_app.catalog.table import folded
from edge_app.errors import UserError
from edge_app.judge.catalog import GTIN
from edge_app.judge.contents import element_type, is_known
from edge_app.judge.gs1 import GTIN_AIS
from edge_app.judge.jobs import element_format, may_hold
from edge_app.label.formats import FieldFormat
from edge_app.label.recipe import FieldSpec, Recipe
from edge_app.label.rules import element_named
from edge_app.settings.catalog_config import Columns

Kind = Literal["gtin", "code", "counter", "number", "date", "text"]
"""A counter is an identifier that was taught as an integer, so its leading zeros are gone."""
IDENTIFIERS: tuple[Kind, ...] = ("gtin", "code", "counter")

_ELEMENTS = {
    name: source
    for source, names in {
        GTIN: "gtin gtin8 gtin12 gtin13 gtin14 ean ean13 ean14 upc itf14 01 商品条码",
        "(00)": "sscc",
        "(10)": "batch batchno batchnumber lot lotno lotnumber 批号 批次 批次号",
        "(21)": "serial serialno serialnumber 序列号",
    }.items()
    for name in names.split()
}
_USUAL_FIELDS = {
    name: field
    for field, names in {
        "batch": "批号 批次 批次号 批次编号 生产批号 生产批次 产品批号",
        "box_number": "箱号 箱码 箱编号",
        "net_weight": "净重 净重量 净含量",
        "gross_weight": "毛重 毛重量",
        "production_date": "生产日期 制造日期 包装日期",
        "expiry_date": "有效期至 保质期至 失效日期 到期日 到期日期 有效日期",
        "product_code": "产品代码 产品编码 产品编号 物料编码 物料号 货号",
        "issuer": "生产商 制造商 生产厂家 生产单位",
    }.items()
    for name in (folded(field), *names.split())
}
"""Not 数量: in an order it counts the cartons, and on a label what is in one."""
_NAMES_AN_IDENTIFIER = re.compile(
    r"(?:^|[\W_])(?:batch|lot|serial|code|sku|article|item|order|id|no|number|box)$|[号码]$", re.I
)


@dataclass(frozen=True)
class Tie:
    column: str
    source: str
    """A field's name, or a GS1 element in brackets."""
    kind: Kind
    format: FieldFormat | None = None
    """How a number or a date may be spelt."""


def known_names(recipes: Iterable[Recipe], by_hand: Iterable[str]) -> set[str]:
    """The folded headings that would be tied."""
    fields = [name for recipe in recipes for name in recipe.fields]
    usual = (heading for heading in _USUAL_FIELDS if field_named(heading, fields))
    return {*map(folded, [*fields, *by_hand]), *_ELEMENTS, *usual} - {"01"}


def field_named(heading: str, fields: Collection[str]) -> str | None:
    """The field that a heading names, directly or by a synonym in English or Chinese."""
    name = folded(heading)
    same = (field for field in fields if folded(field) == name)
    meaning = _USUAL_FIELDS.get(name)
    alike = (field for field in fields if meaning and _USUAL_FIELDS.get(folded(field)) == meaning)
    return next(same, None) or next(alike, None)


def names_an_identifier(name: str) -> bool:
    return folded(name) in _ELEMENTS or _NAMES_AN_IDENTIFIER.search(name) is not None


class Tying:
    """A table's ties, for each of a station's recipes."""

    def __init__(self, headings: Sequence[str], recipes: Sequence[Recipe], columns: Columns):
        self.recipes, self._headings, self._columns = recipes, headings, columns
        self._fields = list(dict.fromkeys(field for recipe in recipes for field in recipe.fields))
        self.by_recipe = {recipe.name: ties_of(headings, recipe, columns) for recipe in recipes}
        self.all = list(dict.fromkeys(tie for ties in self.by_recipe.values() for tie in ties))
        if not recipes:
            self.all = ties_of(headings, None, columns)
        self.by_barcode = [tie for tie in self.all if element_named(tie.source)]

    def is_untied_by_hand(self, heading: str) -> bool:
        return any(folded(heading) == folded(h) and not to for h, to in self._columns.items())

    def sources_by_column(self) -> dict[str, list[str]]:
        return {heading: self.sources_in([heading]) for heading in self._headings}

    def sources_in(self, headings: Container[str]) -> list[str]:
        """The label's values that these columns are held against."""
        return list(dict.fromkeys(tie.source for tie in self.all if tie.column in headings))

    def untied_recipes(self) -> list[str]:
        return [name for name, ties in self.by_recipe.items() if not ties]

    def check(self, name: str) -> None:
        """A tie that cannot be made would drop a check without a word."""
        headings, fields = ", ".join(self._headings), ", ".join(self._fields)
        for heading, source in self._columns.items():
            if source and folded(heading) not in map(folded, self._headings):
                raise UserError("{} has no column {!r}, only {}", name, heading, headings)
            if source and not (element_of(source) or field_named(source, self._fields)):
                raise UserError(
                    "The column {!r} cannot be tied to {!r}: that is neither a GS1 element such "
                    "as gtin or (10), nor one of the fields {}",
                    heading,
                    source,
                    fields,
                )
        if self.recipes and not self.all:
            raise UserError(
                "{}: none of the columns ({}) is named like a value on the label ({}, or gtin if "
                "it has a barcode). Rename one, or tie it by hand",
                name,
                headings,
                fields,
            )


def ties_of(headings: Sequence[str], recipe: Recipe | None, columns: Columns) -> list[Tie]:
    """The GTIN first, as it says best what the product is. With no recipe, only the barcodes'."""
    by_hand = {folded(heading): source for heading, source in columns.items()}
    ties = [
        tie
        for heading in headings
        if (name := by_hand.get(folded(heading), heading)) is not None
        for tie in _ties(heading, name, recipe)
    ]
    return sorted(ties, key=lambda tie: (tie.kind != "gtin", tie.kind not in IDENTIFIERS))


def _ties(heading: str, name: str, recipe: Recipe | None) -> Iterator[Tie]:
    fields = recipe.fields if recipe else {}
    field = field_named(name, fields)
    source = element_of(name)
    if source and recipe and not may_hold(recipe, source.strip("()")):
        source = None
    # A printed GTIN need not be linked to the bars, so both are held against the row.
    if source and (field is None or source == GTIN):
        yield _element_tie(heading, source)
    if field:
        kind = _field_kind(field, fields[field])
        yield Tie(
            heading, field, kind, fields[field].format if kind in ("number", "date") else None
        )


def element_of(name: str) -> str | None:
    """The GS1 element that a heading names, in brackets."""
    ai = element_named(name.strip())
    return f"({ai})" if ai and is_known(ai) else _ELEMENTS.get(folded(name))


def _element_tie(heading: str, source: str) -> Tie:
    ai = source.strip("()")
    type = element_type(ai)
    if type == "code":
        return Tie(heading, source, "gtin" if ai in GTIN_AIS else "code")
    return Tie(heading, source, "date" if type == "date" else "number", element_format(ai))


def _field_kind(name: str, spec: FieldSpec) -> Kind:
    type = spec.format.type
    is_linked_gtin = spec.link and spec.link.element in GTIN_AIS and not spec.link.part
    if _ELEMENTS.get(folded(name)) == GTIN or is_linked_gtin:
        return "gtin"
    if type == "integer":
        return "counter" if names_an_identifier(name) else "number"
    if type == "text":
        # "Item" and "article" name descriptions as often as codes.
        is_prose = folded(name) in ("item", "article")
        return "code" if (names_an_identifier(name) and not is_prose) or spec.link else "text"
    return "number" if type == "decimal" else "code" if type == "time" else type
