"""What a recipe's fields have been called, so that a renamed one keeps its serials."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from edge_app.errors import UserError
from edge_app.label.recipe import TaughtLabel
from edge_app.settings.recipes import kept_versions, load_version
from edge_app.teaching.changes import as_shares


def with_former_names(station: Path, label: TaughtLabel) -> TaughtLabel:
    """They come from the kept versions, so it does not matter how a field was renamed."""
    name, known = label.recipe.name, None
    for version in kept_versions(station, name) if label.recipe.serials else ():
        with suppress(UserError):  # A lost version has its own alarm.
            if version < label.recipe.version:
                known = _remembering(known, load_version(station, name, version))
    return _remembering(known, label)


def _remembering(old: TaughtLabel | None, new: TaughtLabel) -> TaughtLabel:
    """A field is the one before it that had its name, its place or its taught value."""
    if old is None:
        return new
    fields = dict(new.recipe.fields)
    is_renamed = [*old.recipe.fields] != [*fields]
    for name, spec in fields.items():
        names = set()
        for was, earlier in old.recipe.fields.items():
            is_same = was not in fields and earlier.format.examples[:1] == spec.format.examples[:1]
            is_there = is_renamed and as_shares(earlier.box, old).contains(
                as_shares(spec.box, new).centre
            )
            if was == name or is_same or is_there:
                names |= {was, *earlier.former_names}
        fields[name] = spec.model_copy(update={"former_names": tuple(sorted(names - {name}))})
    return replace(new, recipe=new.recipe.model_copy(update={"fields": fields}))
