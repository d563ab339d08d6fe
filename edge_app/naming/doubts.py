"""Whether a field of a label with no recipe is named beyond doubt, and has both its ends."""

import re
from itertools import groupby

from edge_app.label.formats import UNIT
from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.messages.message import Message
from edge_app.naming.fusion import Decision, DecisionMatrix
from edge_app.naming.naming import Findings, conflict
from edge_app.naming.page import Span, Token
from edge_app.naming.untaught_image_branch import BELOW, Caption
from edge_app.naming.untaught_values import meanings_of

_TRUSTED = 0.9
"""How often a branch must have been right in a dispute for its word alone to pass a carton."""
_REACH = 1.5
"""In text heights: the room that a lost character leaves."""
_UNIT = re.compile(rf"{UNIT}|(?i:[l1I|]?bs?|pieces|units|stk?|pz|szt|uds?|un?)|[千公斤袋盒只]")
_OF_A_TOTAL = re.compile("(?i)([o0]f|von|sur|de|di|van|av|af|z|/)[0-9]")
_AFTER_A_WEIGHT = re.compile("/[0-9]|[|1]b")


def naming_doubt(
    findings: Findings, decision: Decision, span: Span, matrix: DecisionMatrix
) -> Flaw | None:
    name, winner, page = span.name, decision.branches.winner, findings.page
    if winner == "neither":
        return conflict(*decision.claim.names)
    if rival := _rival(findings, span):
        detail = Message("it could be {} or {}", page.text(span.tokens), rival)
        return Flaw(code=Code.READINGS_DISAGREE, detail=detail)
    if winner == "text" and any(caption.name == name for caption in findings.captions):
        return Flaw(code=Code.MISSING_FIELD, detail="no value of its kind stands by its caption")
    sureness = min(findings.probabilities[list(span.tokens), findings.spec.classes.index(name)])
    is_unsure = winner == "text" and sureness < matrix.sure
    if (
        decision.trust < _TRUSTED
        or is_unsure
        or (winner == "image" and _may_be_borrowed(findings, span))
    ):
        return Flaw(
            code=Code.UNCERTAIN, detail="too little on the label says that it is this field"
        )
    if findings.spec.fields[name] != "text" and (stray := _stray(findings, span)):
        return Flaw(
            code=Code.GAP, detail=Message("{} stands beside it, and may be part of it", stray.text)
        )
    return None


def _may_be_borrowed(findings: Findings, span: Span) -> bool:
    """What stands under a blank field's caption, or has a caption of its own, is another's."""
    met = (each for each in findings.placed if not set(each.tokens).isdisjoint(span.tokens))
    return any(each.name != span.name or each.score == BELOW for each in met)


def _rival(findings: Findings, span: Span) -> str | None:
    """Another value that either branch gives the same name."""
    page, type = findings.page, findings.spec.fields[span.name]
    is_tagged = findings.probabilities[:, findings.spec.classes.index(span.name)] > _TRUSTED
    runs = groupby(
        range(len(page.tokens)), lambda index: (is_tagged[index], page.tokens[index].row)
    )
    others = [tuple(run) for (is_own, _), run in runs if is_own]
    others += [each.tokens for each in findings.placed if each.name == span.name]
    own = meanings_of(type, page.text(span.tokens))
    texts = (page.text(tokens) for tokens in others if not set(tokens) <= set(span.tokens))
    return next((text for text in texts if meanings_of(type, text) not in ([], own)), None)


def _stray(findings: Findings, span: Span) -> Token | None:
    """Print close to an end of the value that nothing accounts for."""
    tokens = findings.page.tokens
    for end, side in ((span.tokens[0], -1), (span.tokens[-1], 1)):
        own, index = tokens[end], end + side
        if 0 <= index < len(tokens) and tokens[index].row == own.row:
            is_near = -own.box.overlap_x(tokens[index].box) < _REACH * own.box.height
            if is_near and not (
                _is_named(findings, span, own, index) or _is_usual(findings, span, own, index)
            ):
                return tokens[index]
    return None


def _is_named(findings: Findings, span: Span, own: Token, index: int) -> bool:
    """Whether the token at `index` is a caption, or another field's value."""
    types, is_joined = findings.spec.fields, own.word == findings.page.tokens[index].word
    others = [s for s in (*findings.text, *findings.image) if s.name != span.name]
    values = [s for s in others if types[s.name] != "text"]
    named: list[Caption | Span] = [
        *findings.captions,
        *values * (types[span.name] != "code" or not is_joined),
    ]
    return any(index in each.tokens for each in named)


def _is_usual(findings: Findings, span: Span, own: Token, index: int) -> bool:
    """Whether it is a mark, a unit or a word, such as stands beside a whole value."""
    tokens, type = findings.page.tokens, findings.spec.fields[span.name]
    other, is_joined = tokens[index], own.word == tokens[index].word
    if _UNIT.fullmatch(other.text) and (type != "code" or not is_joined):
        return True
    if other.text.isalpha() and (
        own.phrase != other.phrase or other.text >= "一" or (len(other.text) > 2 and not is_joined)
    ):
        return True
    if index < span.tokens[0]:
        ends_a_word = other.text in ".;," and index > 0 and tokens[index - 1].text[-1].isalpha()
        return ends_a_word or other.text in ":#)=" + "(/" * (type == "decimal")
    onward = "".join(token.text for token in tokens[index : index + 2])
    usual = {"box_number": _OF_A_TOTAL}.get(
        span.name, _AFTER_A_WEIGHT if type == "decimal" else None
    )
    return other.text in "()" or bool(usual and usual.match(onward))
