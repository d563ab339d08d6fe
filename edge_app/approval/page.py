"""A replay's differences or a proof's misses, in words and as a web page of one file."""

import difflib
from collections.abc import Iterator, Sequence
from html import escape

from edge_app.approval.differences import ESCAPES, TITLES, values_of
from edge_app.approval.proof import Miss, Proof
from edge_app.approval.replay import Outcome, Replayed
from edge_app.evaluation.sheet import STYLE, embedded, label_picture
from edge_app.label.base import Image
from edge_app.label.inspection import Inspection
from edge_app.label.recipe import TaughtLabel
from edge_app.reader.geometry import cut_out
from edge_app.reader.images import decode_image
from edge_app.settings.yaml_file import dump_yaml
from edge_app.teaching.changes import changes, describe

_CROP_HEIGHT_PX = 72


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
    cartons = ", ".join(f"{count} {source}" for source, count in outcome.cartons.items())
    summary = f"Cartons: {cartons}. New escapes: {outcome.new_escapes}."
    lines = escape("\n".join(recipe_lines))
    sections = "\n".join([*map(_miss, misses), *map(_section, outcome.of())])
    return _page(title, f"<p>{summary}</p>\n<pre>{lines}</pre>\n{sections or 'No carton differs.'}")


def proof_page(title: str, proof: Proof) -> str:
    return _page(title, "\n".join([f"<p>{proof}.</p>", *map(_miss, proof.misses)]))


def _page(title: str, body: str) -> str:
    return (
        f'<!doctype html>\n<meta charset="utf-8">\n<title>{escape(title)}</title>\n'
        f"<style>{STYLE}</style>\n<h1>{escape(title)}</h1>\n{body}\n"
    )


def _miss(miss: Miss) -> str:
    return (
        f'<section class="escape">{embedded(decode_image(miss.jpeg))}<div><h2>Passed: '
        f"{escape(str(miss))}</h2><p>Sound, and beside it spoiled.</p></div></section>"
    )


def _changed(difference: Replayed) -> list[str]:
    old, new = values_of(difference.before), values_of(difference.after)
    return [name for name in old | new if old.get(name) != new.get(name)]


def _section(difference: Replayed) -> str:
    frame = decode_image(difference.jpeg) if difference.jpeg else None
    before, after = difference.before, difference.after
    picture = "" if frame is None else label_picture(frame, before.reading)
    verdicts = _verdict("In service", before) + _verdict("Candidate", after)
    return (
        f'<section class="{"escape" if difference.kind in ESCAPES else "mild"}">{picture}<div>'
        f"<h2>{TITLES[difference.kind or 'reread']}</h2><p>{escape(difference.name)}</p>"
        f"{'' if difference.kind == 'renamed' else verdicts}{_fields(difference, frame)}"
        "</div></section>"
    )


def _verdict(whose: str, inspection: Inspection) -> str:
    reasons = "".join(f"<li>{escape(reason.message)}</li>" for reason in inspection.reasons)
    return f"<p><b>{whose}: {inspection.verdict}</b></p><ul>{reasons}</ul>"


def _fields(difference: Replayed, frame: Image | None) -> str:
    before, after = difference.before, difference.after
    blamed = {reason.field for reason in (*before.reasons, *after.reasons)}
    old, new, rows = values_of(before), values_of(after), ""
    for name, field in (after.reading.fields | before.reading.fields).items():
        if name in blamed or name in _changed(difference):
            texts = (name, difference.known.get(name), old.get(name), new.get(name))
            cells = [escape(text or "") for text in texts]
            if frame is not None and field.corners:
                cells.append(embedded(cut_out(frame, field.corners, _CROP_HEIGHT_PX, 0.4)))
            rows += "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"
    heading = "<tr><th>Field<th>Known<th>In service<th>Candidate<th>Print</tr>"
    return rows and f"<table>{heading}{rows}</table>"
