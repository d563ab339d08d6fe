"""A candidate's replay and proof, against all that is in service."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from edge_app.approval.candidates.files import FITTED, parts_of
from edge_app.approval.cases import Case, good_photos, kept_cases
from edge_app.approval.pictures import missing, warnings_of
from edge_app.approval.proof import Proof, prove
from edge_app.approval.replay import Outcome, replay
from edge_app.catalog.shelf import Shelf
from edge_app.engines.weights import Weights, with_own
from edge_app.inspector import Inspector
from edge_app.label.recipe import TaughtLabel
from edge_app.reader.models import Models, load_models
from edge_app.settings.config import Config
from edge_app.settings.lens import load_lenses
from edge_app.settings.recipes import load_recipes


@dataclass(frozen=True)
class Trial:
    station: Path
    before: Inspector
    after: Inspector
    changes_naming: bool

    def replay(self, cases: Iterable[Case]) -> Outcome:
        """The recipes' own pictures are always among the cases."""
        own = chain(*(kept_cases(self.station, name) for name in self.after.recipes))
        return replay(chain(own, cases), self.before, self.after, self.changes_naming)

    def proofs(self) -> dict[str, Proof]:
        """For each recipe that the candidate changes, or reads with other networks."""
        earlier, found = {t.recipe.name: t.taught for t in self.before.templates}, {}
        for label in (template.taught for template in self.after.templates):
            old = earlier.get(label.recipe.name)
            if old and (old is not label or self.before.models is not self.after.models):
                versions = (label, self.after.models), (old, self.before.models)
                found[label.recipe.name] = prove(*versions, good_photos(self.station, label, old))
        return found

    def warnings(self, proofs: Mapping[str, Proof]) -> Iterator[str]:
        """What the replay and these proofs could not show."""
        for name in self.before.recipes:
            unproved = proofs[name].warnings if name in proofs else []
            for each in (*unproved, *warnings_of(missing(self.station, name))):
                yield f"{name}: {each}"


def load_trial(
    station: Path,
    candidate: Path,
    scratch: Path,
    config: Config,
    weights: Weights,
    announce: Callable[[str], None],
) -> Trial:
    """The station as it would be is put together in the empty `scratch`, so that its engines and
    recipe versions do not displace the station's."""
    parts = parts_of(candidate)
    sources = {part: station for part in FITTED if (station / part).exists()}
    for part, source in (sources | dict.fromkeys(parts, candidate)).items():
        (scratch / part).parent.mkdir(parents=True, exist_ok=True)
        (scratch / part).symlink_to((source / part).resolve())
    lenses = load_lenses(station, config.cameras)

    def set_up(folder: Path, labels: Sequence[TaughtLabel], loaded: Models | None) -> Inspector:
        choice, own = config.engine_choice(folder), with_own(weights, folder)
        models = loaded or load_models(own, config.threads, announce, choice, lenses)
        shelf = Shelf(station, config.catalog, [label.recipe for label in labels])
        return Inspector(labels, models, config.reading, shelf.current(announce), folder)

    in_service = load_recipes(station)
    before = set_up(station, in_service, None)
    labels = {label.recipe.name: label for label in (*in_service, *load_recipes(scratch))}
    changes_ocr = with_own(weights, candidate) != weights
    after = set_up(scratch, list(labels.values()), None if changes_ocr else before.models)
    return Trial(station, before, after, any("tagger" in p or "fusion" in p for p in parts))
