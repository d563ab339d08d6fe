"""What differs between two versions of a recipe, and which of it checks less."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from pydantic import BaseModel, JsonValue

from edge_app.judge.recipe_check import rule_fields
from edge_app.judge.values import rank, typed_value
from edge_app.label.barcodes import BarcodeLink, BarcodeSpec
from edge_app.label.base import Box, Frozen
from edge_app.label.formats import FieldFormat
from edge_app.label.recipe import FieldSpec, Recipe, TaughtLabel, Zone
from edge_app.label.rules import AllowedRule, RangeRule, Rule, Serial, TareRule
from edge_app.reader.ocr.lookalikes import loosely

_ALIKE = 0.15
"""A limit that is measured on the photo varies by this much from one photo to the next."""
_LOWER_BOUNDS = ("confidence", "margin", "contrast")
_UPPER_BOUNDS = (
    "max_skew_deg",
    "max_shift",
    "within_minutes",
    "tolerance",
    "tolerance_lb",
    "max_days",
)
_OWN_PARTS = {
    "name",
    "version",
    "fields",
    "barcodes",
    "zones",
    "tolerances",
    "rules",
    "serials",
    "companions",
}
_CHOSEN = ("placement", "rest")
"""Of a recipe's other keys, those that are not measured on its photo."""


class Change(Frozen):
    path: str
    """The key in the recipe's file, such as fields.batch.link. List items count from 1."""
    old: JsonValue = None
    new: JsonValue = None
    """None where there was, or is, no such part."""
    is_loss: bool = False
    """Unless it is certain to check as much as before."""


def changes(old: TaughtLabel | None, new: TaughtLabel, taught_again: bool = False) -> list[Change]:
    """The differences, those that check less first.

    Between two teachings, what is measured on the photo is left out.
    """
    if old is None:
        empty = TaughtLabel(Recipe(name=new.recipe.name), new.picture)
        found = _Comparison(empty, new, taught_again=True).changes()
        return [each.model_copy(update={"is_loss": False}) for each in found if each.old is None]
    is_other = not has_same_picture(old, new)
    found_now = [*_Comparison(old, new, taught_again or is_other).changes()]
    found_now += [Change(path="reference", new="another photo")] * is_other
    return sorted(found_now, key=lambda each: not each.is_loss)


def has_same_picture(old: TaughtLabel, new: TaughtLabel) -> bool:
    return old.picture is new.picture or np.array_equal(old.reference, new.reference)


def renamed_fields(old: Recipe, new: Recipe) -> dict[str, str]:
    """From old names to new ones: a field that keeps its place is the same field."""
    added = {spec.box: name for name, spec in new.fields.items() if name not in old.fields}
    gone = ((name, spec.box) for name, spec in old.fields.items() if name not in new.fields)
    return {name: added[box] for name, box in gone if box in added}


def with_names(recipe: Recipe, names: Mapping[str, str]) -> Recipe:
    """The recipe with these fields renamed everywhere."""

    def named(name: str) -> str:
        return names.get(name, name)

    def in_rule(rule: Rule) -> Rule:
        keys = ("field", "gross", "net", "kg", "lb", "earlier", "later", "produced", "date")
        return rule.model_copy(update={k: named(v) for k, v in rule if k in keys and v})

    def in_serial(serial: Serial) -> Serial:
        within = tuple(map(named, serial.within))
        return serial.model_copy(update={"source": named(serial.source), "within": within})

    code = recipe.code
    if code:
        lines = (
            line.model_copy(update={"fields": tuple(map(named, line.fields))})
            for line in code.lines
        )
        code = code.model_copy(update={"lines": tuple(lines)})
    return recipe.model_copy(
        update={
            "fields": {named(name): spec for name, spec in recipe.fields.items()},
            "rules": tuple(map(in_rule, recipe.rules)),
            "serials": tuple(map(in_serial, recipe.serials)),
            "code": code,
        }
    )


def as_audited(found: Sequence[Change]) -> tuple[dict[str, JsonValue], dict[str, JsonValue]]:
    """The old and the new value of an entry in the audit trail."""
    new: dict[str, JsonValue] = {each.path: each.new for each in found}
    if lost := [each.path for each in found if each.is_loss]:
        new["checks_less"] = [*lost]
    return {each.path: each.old for each in found}, new


def describe(change: Change) -> str:
    part, *rest = change.path.split(".")
    old, new = (_in_words(value) for value in (change.old, change.new))
    shown = change.new if change.old is None else change.old
    key = " ".join(rest[1:]).replace("_", " ")
    if part in ("rules", "serials", "zones", "tolerances", "companions"):
        assert isinstance(shown, dict)
        what = _item(part, shown)
    elif rest[1:2] == ["limits"]:
        what = f"the {rest[2]} limit of {rest[0]}"
    elif part in ("fields", "barcodes"):
        what = f"the {key} of {rest[0]}" if key else f"the {part[:-1]} {rest[0]}"
    elif part == "limits":
        what = f"the {rest[0]} limit of the label"
    elif part == "further_references":
        return "the label is compared with other good photos than before"
    elif part == "lines":
        return "the places of the text are other ones"
    elif part == "reference":
        return "the taught picture is another"
    else:
        what = {"placement": "the limit on the label's angle and place"}.get(part, part)
    is_named = part in ("zones", "companions") or (part in ("fields", "barcodes") and not key)
    if change.old is None:
        return f"{what} is added" + ("" if is_named else f": {new}")
    if change.new is None:
        return f"{what} is removed" + ("" if is_named else f": {old}")
    was, now = change.old, change.new
    if isinstance(was, list) and isinstance(now, list) and was == now[: len(was)]:
        return f"added to {what}: {_in_words(now[len(was) :])}"
    return f"{what} was {old}, and is now {new}"


def describe_item(item: Rule | Serial) -> str:
    part = "serials" if isinstance(item, Serial) else "rules"
    content = item.model_dump(mode="json")
    return f"{_item(part, content)}: {_in_words(content)}"


def describe_companion(size: Sequence[float] | None) -> str:
    if size:
        return "another label in view, of about {:.0f} by {:.0f} pixels".format(*size)
    return "other print on stock that runs on beyond the label"


def _item(part: str, item: Mapping[str, Any]) -> str:
    if part == "rules":
        names = (item.get(key) for key in ("field", "gross", "net", "kg", "lb", "earlier", "later"))
        return f"the {item['kind']} rule on {' and '.join(filter(None, names))}"
    if part == "serials":
        return f"the serial {item['source']}"
    if part == "tolerances":
        return "a place that is checked less closely"
    if part == "companions":
        return f"leave for {describe_companion(item['size'])}"
    kind = "optional" if item["optional"] else item["kind"]
    place = f"area at {[round(side) for side in item['box']]}"
    return f"the {kind} {'print ' + repr(item['text']) if item['text'] else place}"


def _in_words(value: JsonValue) -> str:
    if isinstance(value, dict) and "element" in value:
        return str(BarcodeLink.model_validate(value))
    if isinstance(value, dict):
        given = ((key, inner) for key, inner in value.items() if inner not in (None, []))
        return ", ".join(f"{key} {_in_words(inner)}" for key, inner in given if key != "kind")
    return f"[{', '.join(map(_in_words, value))}]" if isinstance(value, list) else str(value)


def _json(value: Any) -> JsonValue:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    return [*map(_json, value)] if isinstance(value, tuple) else value


def _change(path: str, old: object, new: object, is_loss: bool) -> Iterator[Change]:
    if old != new:
        yield Change(path=path, old=_json(old), new=_json(new), is_loss=is_loss)


@dataclass(frozen=True)
class _Comparison:
    old: TaughtLabel
    new: TaughtLabel
    taught_again: bool

    def changes(self) -> Iterator[Change]:
        old, new = self.old.recipe, self.new.recipe
        names = renamed_fields(old, new)
        for was, now in names.items():
            yield Change(path=f"fields.{was}.name", old=was, new=now)
        old = with_names(old, names)
        for name in old.fields | new.fields:
            yield from self._field(f"fields.{name}", old.fields.get(name), new.fields.get(name))
        for name in old.barcodes | new.barcodes:
            pair = old.barcodes.get(name), new.barcodes.get(name)
            yield from self._barcode(f"barcodes.{name}", *pair)
        yield from _items(
            "rules",
            old.rules,
            new.rules,
            lambda a, b: (a.kind, rule_fields(a)) == (b.kind, rule_fields(b)),
            lambda a, b: a is not None and not _is_as_strict(b, a, new),
        )
        yield from _items(
            "serials",
            old.serials,
            new.serials,
            lambda a, b: a.source == b.source,
            lambda a, b: a is not None,
        )
        yield from self._zones()
        yield from _items(
            "tolerances",
            old.tolerances,
            new.tolerances,
            lambda a, b: False,
            lambda a, b: b is not None,
        )
        yield from _items(
            "companions",
            old.companions,
            new.companions,
            lambda a, b: self.taught_again and bool(a.size) == bool(b.size),
            lambda a, b: a is None,
        )
        yield from self._others(old, new)

    def _others(self, old: Recipe, new: Recipe) -> Iterator[Change]:
        for key, was in old:
            now = getattr(new, key)
            if key == "limits":
                yield from self._limits(key, was, now)
            elif key == "placement" and was and now:
                yield from _change(key, was, now, not _is_only_tighter(now, was))
            elif key in _CHOSEN:
                yield from _change(key, was, now, was is not None and now != "fixed")
            elif key == "code" and bool(was) != bool(now):
                yield from _change(key, was, now, bool(now))
            elif key not in _OWN_PARTS and not self.taught_again:
                yield from _change(key, was, now, key != "lines" or bool(was))

    def _field(self, path: str, old: FieldSpec | None, new: FieldSpec | None) -> Iterator[Change]:
        if old is None or new is None:
            yield from _change(path, old and old.format, new and new.format, new is None)
            if link := new and new.link:
                yield from _change(f"{path}.link", None, link, False)
            return
        for key, was in old:
            now = getattr(new, key)
            if key == "format":
                yield from self._format(f"{path}.format", was, now)
            elif key == "limits":
                yield from self._limits(f"{path}.limits", was, now)
            elif key == "link":
                yield from _change(f"{path}.link", was, now, was is not None)
            elif key == "may_reflow":
                yield from _change(f"{path}.{key}", was, now, now)
            elif not (self.taught_again or key == "former_names"):
                yield from _change(
                    f"{path}.{key}", was, now, key != "room" and (key != "known_as" or now is None)
                )

    def _format(self, path: str, old: FieldFormat, new: FieldFormat) -> Iterator[Change]:
        for key, was in old:
            now = getattr(new, key)
            is_wider = not set(now) <= set(was) if isinstance(now, tuple) else True
            if key == "examples":
                # A number is held to the size of its examples, and with none to no size.
                is_wider = new.type in ("integer", "decimal") and (is_wider or not now)
            if self.taught_again:
                is_wider = key == "type" and now == "text"
            if key in ("unit", "is_given"):
                is_wider = bool(was)
            if not (key == "examples" and self.taught_again):
                yield from _change(f"{path}.{key}", was, now, is_wider)

    def _limits(self, path: str, old: BaseModel, new: BaseModel) -> Iterator[Change]:
        """The changed limits. After teaching again, a changed limit that a person had set is a
        loss."""
        for key, was in old:
            now = getattr(new, key)
            is_loss = now < was if key in _LOWER_BOUNDS else now > was
            if self.taught_again:
                was_set = was != type(old).model_fields[key].default
                is_loss = abs(now - was) > _ALIKE * was and (is_loss or was_set)
            yield from _change(f"{path}.{key}", was, now, is_loss)

    def _barcode(
        self, path: str, old: BarcodeSpec | None, new: BarcodeSpec | None
    ) -> Iterator[Change]:
        if old is None or new is None:
            yield from _change(path, old and old.symbology, new and new.symbology, new is None)
            return
        for key, was in old:
            now = getattr(new, key)
            if key == "elements":
                is_loss = not set(was) <= set(now)
            elif key in ("required", "is_gs1", "needs_measure", "min_quality", "taught_quality"):
                # With no floor of its own, a barcode is held to its taught quality.
                floor = old.taught_quality if key == "min_quality" and was is None else was
                is_loss = floor is not None and (now is None or now < floor)
            else:
                is_loss = was is not None and key not in ("box", "marking")
            if not (self.taught_again and key in ("box", "marking", "taught_quality")):
                yield from _change(f"{path}.{key}", was, now, is_loss)

    def _zones(self) -> Iterator[Change]:
        def is_loss(old: Zone | None, new: Zone | None) -> bool:
            if old is None or new is None:
                # What is no zone is fixed, and a fixed zone keeps print from being let vary.
                return new.kind != "fixed" if new else old is not None and old.kind == "fixed"
            return _freedom(new) >= _freedom(old) or new.optional > old.optional

        def is_alike(old: Zone, new: Zone) -> bool:
            return self._is_one_place(old, new) and _freedom(old) == _freedom(new)

        old, new = self.old.recipe.zones, self.new.recipe.zones
        is_same = is_alike if self.taught_again else Zone.__eq__
        yield from _items("zones", old, new, self._is_one_place, is_loss, is_same)

    def _is_one_place(self, old: Zone, new: Zone) -> bool:
        if not self.taught_again:
            return old.box == new.box
        if old.text and loosely(old.text) == loosely(new.text):
            return True
        first, second = as_shares(old.box, self.old), as_shares(new.box, self.new)
        return first.overlap_x(second) > 0 and first.overlap_y(second) > 0.3 * second.height


def as_shares(box: Box, label: TaughtLabel) -> Box:
    height, width = label.reference.shape[:2]
    return Box(box.left / width, box.top / height, box.right / width, box.bottom / height)


def _freedom(zone: Zone) -> int:
    wording = {"part_of_barcode": 1, "anything": 2}.get(zone.reads, 0)
    return {"fixed": 0, "variable": 1 + zone.optional + 2 * wording, "ignored": 9}[zone.kind]


def _items(
    part: str,
    old: Sequence[Any],
    new: Sequence[Any],
    is_its_successor: Callable[[Any, Any], bool],
    is_loss: Callable[[Any, Any], bool],
    is_same: Callable[[Any, Any], bool] = lambda a, b: bool(a == b),
) -> Iterator[Change]:
    """The changes in a list. An old item keeps its number, and added ones count on from the
    last."""
    added = [each for each in new if not any(is_same(was, each) for was in old)]
    for number, was in enumerate(old, 1):
        if not any(is_same(was, each) for each in new):
            now = next((each for each in added if is_its_successor(was, each)), None)
            added = [each for each in added if each is not now]
            yield from _change(f"{part}.{number}", was, now, is_loss(was, now))
    for number, now in enumerate(added, len(old) + 1):
        yield from _change(f"{part}.{number}", None, now, is_loss(None, now))


def _is_as_strict(new: Rule | None, old: Rule, recipe: Recipe) -> bool:
    if isinstance(new, AllowedRule) and isinstance(old, AllowedRule):
        return set(new.values) <= set(old.values)
    if isinstance(new, TareRule) and isinstance(old, TareRule):
        return _lies_within((new.min, new.max), (old.min, old.max))
    if isinstance(new, RangeRule) and isinstance(old, RangeRule):
        format = recipe.fields[new.field].format

        def ranked(text: str | None) -> Decimal | None:
            value = text and typed_value(format, text)
            return rank(format, value) if value else None

        return _lies_within((ranked(new.min), ranked(new.max)), (ranked(old.min), ranked(old.max)))
    return new is not None and _is_only_tighter(new, old)


def _is_only_tighter(new: BaseModel, old: BaseModel) -> bool:
    """Whether all that differs is an upper limit that was lowered or added."""
    pairs = ((key, was, getattr(new, key)) for key, was in old)
    return all(
        now == was or (key in _UPPER_BOUNDS and now is not None and (was is None or now < was))
        for key, was, now in pairs
    )


def _lies_within(inner: Sequence[Decimal | None], outer: Sequence[Decimal | None]) -> bool:
    (low, high), (least, most) = inner, outer
    return (least is None or (low is not None and low >= least)) and (
        most is None or (high is not None and high <= most)
    )
