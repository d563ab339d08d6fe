"""Inspecting the same cartons with what is in service and with a candidate."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from edge_app.approval.candidates.files import FITTED, parts_of
from edge_app.approval.cases import Case, Source
from edge_app.approval.differences import ESCAPES, TITLES, Kind, difference, values_of
from edge_app.catalog.shelf import Shelf
from edge_app.engines.weights import Weights, with_own
from edge_app.inspector import Inspector
from edge_app.judge.any_layout import judge_any_layout
from edge_app.judge.verdict import judge
from edge_app.label.inspection import Inspection
from edge_app.label.match import Catalog
from edge_app.label.reading import Depth, Reading
from edge_app.label.recipe import Recipe, TaughtLabel
from edge_app.naming.any_layout import read_any_layout
from edge_app.naming.naming import Namer, load_namer
from edge_app.reader.images import encode_jpeg
from edge_app.reader.models import Models, load_models
from edge_app.reader.template import Template
from edge_app.settings.config import Config
from edge_app.settings.lens import load_lens
from edge_app.settings.recipes import load_recipes

# Naming a label with no recipe takes ten times as long as inspecting it.
_NAMED_A_SOURCE = 20
_PICTURED_A_KIND = 40


@dataclass
class Setup:
    """All that a station reads and judges with."""

    models: Models
    labels: Sequence[TaughtLabel]
    depth: Depth
    catalog: Catalog | None
    namer: Namer | None
    """Only where the candidate changes how fields are named."""
    folder: Path | None = None

    def __post_init__(self) -> None:
        self._templates = [Template(label) for label in self.labels]
        self._own: dict[str, Template] = {}

    @cached_property
    def line_namer(self) -> Namer:
        return self.namer or load_namer(self.models, self.folder)

    def inspect(self, case: Case) -> tuple[list[Inspection], Recipe | None]:
        """With the catalog and without, as an order that has since left it would hide an escape."""
        templates, models, catalog = self._templates, self.models, self.catalog
        if wanted := case.job.any_layout:
            seen = read_any_layout(case.frame, wanted, self.line_namer)
            return [judge_any_layout(seen, case.job, case.now)], None
        if label := case.own_label:
            if label.recipe.name not in self._own:
                self._own = {label.recipe.name: Template(label)}
            # A rendered label did not come through the station's lens, and is not in its catalog.
            templates, models, catalog = [*self._own.values()], replace(models, lens=None), None
        reading = Inspector(templates, models, self.depth).inspect(case.frame, case.job).reading
        recipe = next((t.recipe for t in templates if t.recipe.name == reading.label_type), None)
        catalogs = [None] if catalog is None else [catalog, None]
        return [judge(reading, recipe, case.job, case.now, each) for each in catalogs], recipe

    def name_fields(self, case: Case) -> Inspection:
        findings = self.namer.find(case.frame) if self.namer else None
        fields = findings.fields(self.namer.matrix) if self.namer and findings else {}
        return Inspection(reading=Reading(fields=fields), reasons=())


def load_setups(
    station: Path,
    candidate: Path,
    scratch: Path,
    config: Config,
    weights: Weights,
    announce: Callable[[str], None],
) -> tuple[Setup, Setup]:
    """As the station is, and as it would be. The latter is put together in the empty `scratch`,
    so that its engines and recipe versions do not displace the station's."""
    parts = parts_of(candidate)
    sources = {part: station for part in FITTED if (station / part).exists()}
    for part, source in (sources | dict.fromkeys(parts, candidate)).items():
        (scratch / part).parent.mkdir(parents=True, exist_ok=True)
        (scratch / part).symlink_to((source / part).resolve())
    names_fields = any("tagger" in part or "fusion" in part for part in FITTED if part in parts)
    lens = load_lens(station)

    def setup(folder: Path, labels: Sequence[TaughtLabel], loaded: Models | None = None) -> Setup:
        choice, own = config.engine_choice(folder), with_own(weights, folder)
        models = loaded or load_models(own, config.threads, announce, choice, lens)
        namer = load_namer(models, folder) if names_fields else None
        shelf = Shelf(station, config.catalog, [label.recipe for label in labels])
        return Setup(models, labels, config.reading, shelf.current(announce), namer, folder)

    before = setup(station, load_recipes(station))
    labels = {label.recipe.name: label for label in (*before.labels, *load_recipes(scratch))}
    changes_ocr = with_own(weights, candidate) != weights
    return before, setup(scratch, list(labels.values()), None if changes_ocr else before.models)


@dataclass(frozen=True)
class Difference:
    kind: Kind
    source: Source
    name: str
    before: Inspection
    after: Inspection
    known: dict[str, str]
    jpeg: bytes | None


@dataclass
class Outcome:
    cartons: Counter[Source] = field(default_factory=Counter)
    differences: list[Difference] = field(default_factory=list)
    """The gravest first."""

    def count(self, *kinds: Kind) -> int:
        return sum(each.kind in kinds for each in self.differences)

    @property
    def new_escapes(self) -> int:
        return self.count(*ESCAPES)

    def note(self, kind: Kind, case: Case, before: Inspection, after: Inspection) -> None:
        jpeg = encode_jpeg(case.frame) if self.count(kind) < _PICTURED_A_KIND else None
        known = dict(case.values)
        self.differences.append(
            Difference(kind, case.source, case.name, before, after, known, jpeg)
        )


def replay(cases: Iterable[Case], in_service: Setup, candidate: Setup) -> Outcome:
    outcome, named = Outcome(), Counter[Source]()
    for case in cases:
        outcome.cartons[case.source] += 1
        (earlier, _), (later, recipe) = in_service.inspect(case), candidate.inspect(case)
        pairs = zip(earlier, later, strict=True)
        found = [(kind, pair) for pair in pairs if (kind := difference(case, *pair, recipe))]
        if found:
            gravest, (before, after) = min(found, key=lambda each: _severity(each[0]))
            outcome.note(gravest, case, before, after)
        if candidate.namer and case.standing == "sound" and named[case.source] < _NAMED_A_SOURCE:
            named[case.source] += 1
            before, after = in_service.name_fields(case), candidate.name_fields(case)
            if values_of(before) != values_of(after):
                outcome.note("renamed", case, before, after)
    outcome.differences.sort(key=lambda each: _severity(each.kind))
    return outcome


def _severity(kind: Kind) -> int:
    return list(TITLES).index(kind)
