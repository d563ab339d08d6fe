from random import Random

import pytest

from edge_app.judge.variable_print import disagreement
from edge_app.label.reading import VariablePrint
from edge_app.label.reasons import Code

CONTENT = "(01)09506000134352(3102)001480(21)70412"


@pytest.mark.parametrize(
    ("text", "unsure", "is_part", "code"),
    [
        ("01 09506000134352 (3102) 001480 (21) 7O412", {}, False, None),
        ("(0D09506000134352", {}, True, None),
        ("(3102D)001480", {}, True, None),
        ("(3102)001480", {}, False, Code.MISMATCH),
        ("(3102)001430", {}, True, Code.MISMATCH),
        ("(3102)001430", {10: "8"}, True, None),
        ("(3102)001430", {10: "5"}, True, Code.UNREADABLE),
        ("", {}, True, Code.UNREADABLE),
    ],
)
def test_a_text_line_is_held_against_the_content(text, unsure, is_part, code):
    assert disagreement(VariablePrint(zone=0, text=text, unsure=unsure), CONTENT, is_part) == code


def test_no_sure_change_of_one_digit_agrees():
    random = Random(0)
    for _ in range(300):
        content = "".join(random.choices("0123456789", k=random.randint(4, 30)))
        at, new = (
            random.randrange(len(content)),
            "".join(random.choices("0123456789", k=random.randint(0, 2))),
        )
        text = content[:at] + new + content[at + 1 :]
        assert (disagreement(VariablePrint(zone=0, text=text), content) is None) == (
            text == content
        )
