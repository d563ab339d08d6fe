"""A replay's differences or a proof's misses, in words and as a web page of one file."""

import difflib
from collections.abc import Iterator, Sequence

from edge_app.approval.differences import ESCAPES, TITLES, values_of
from edge_app.approval.proof import Miss, Proof
from edge_app.approval.replay import Outcome, Replayed
from edge_app.evaluation.sheet import Row, embedded, field_picture, label_picture
from edge_app.label.recipe import TaughtLabel
from edge_app.pages.render import render
from edge_app.reader.images import decode_image
from edge_app.settings.yaml_file import dump_yaml
from edge_app.teaching.changes import changes, describe


def recipe_changes(before: Sequence[TaughtLabel], after: Sequence[TaughtLabel]) -> Iterator[str]:
    """No carton shows the loss of a rule that none has broken yet, so the text is compared too."""
    earlier = {label.recipe.name: label for label in before}
    for label in after:
        name = label.recipe.name
        if label is not earlier.get(name):
            lost = (each for each in changes(earlier.get(name), label) if each.is_loss)
            yield from (f"{name} would check less: {describe(each)}" for each in lost)
            old, new = (
                dump_yaml(each.recipe, exclude={"version"}).splitlines() if each else []
                for each in (earlier.get(name), label)
            )
            yield from difflib.unified_diff(old, new, name, "candidate", lineterm="")


def in_words(difference: Replayed) -> str:
    old, new = values_of(difference.before), values_of(difference.after)
    reread = [
        f"{name} was {old.get(name) or 'unread'} and is {new.get(name) or 'unread'}"
        for name in _changed(difference)
    ]
    reasons = difference.after.reasons or difference.before.reasons
    tense = "Now" if difference.after.reasons else "Before"
    why = [f"{tense}: {reason.message}" for reason in reasons[:1]]
    return f"{difference.name}: {'; '.join([*reread, *why])}"


def difference_page(
    title: str, outcome: Outcome, recipe_lines: Sequence[str], misses: Sequence[Miss]
) -> str:
    return render(
        "differences.html",
        title=title,
        titles=TITLES,
        escapes=ESCAPES,
        outcome=outcome,
        recipe_lines=recipe_lines,
        misses=_shown(misses),
        differences=[(each, *_pictured(each)) for each in outcome.of()],
    )


def proof_page(title: str, proof: Proof) -> str:
    return render("proof.html", title=title, proof=proof, misses=_shown(proof.misses))


def _shown(misses: Sequence[Miss]) -> list[tuple[Miss, str]]:
    return [(miss, embedded(decode_image(miss.jpeg))) for miss in misses]


def _changed(difference: Replayed) -> list[str]:
    old, new = values_of(difference.before), values_of(difference.after)
    return [name for name in old | new if old.get(name) != new.get(name)]


def _pictured(difference: Replayed) -> tuple[str, list[Row]]:
    """The label, and the fields that were blamed or read otherwise."""
    frame = decode_image(difference.jpeg) if difference.jpeg else None
    before, after = difference.before, difference.after
    shown = {*(reason.field for reason in (*before.reasons, *after.reasons)), *_changed(difference)}
    values = (difference.known, values_of(before), values_of(after))
    return "" if frame is None else label_picture(frame, before.reading), [
        (name, *(v.get(name) for v in values), "" if frame is None else field_picture(frame, field))
        for name, field in (after.reading.fields | before.reading.fields).items()
        if name in shown
    ]
