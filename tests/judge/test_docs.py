import re
from pathlib import Path
from typing import get_args

from edge_app.label.base import Frozen
from edge_app.label.reasons import Code
from edge_app.label.rules import Rule, Serial
from edge_app.settings.yaml_file import parse_yaml

DOCS = Path(__file__).parents[2] / "docs"


def test_every_code_is_listed_under_its_kind_with_its_remedy():
    listed = set()
    for section in (DOCS / "reasons.md").read_text("utf-8").split("\n## ")[1:]:
        kind = section.partition("\n")[0].lower().replace(" ", "_")
        rows = re.findall(r"^\| `(\w+)` \| .+ \| (.+) \|$", section, re.MULTILINE)
        listed |= {(kind, code, remedy) for code, remedy in rows}
    assert listed == {(code.kind, code.value, code.remedy) for code in Code}


class Example(Frozen):
    rules: tuple[Rule, ...] = ()
    serials: tuple[Serial, ...] = ()


def test_the_examples_load_and_every_option_of_every_rule_is_explained():
    page = (DOCS / "rules.md").read_text("utf-8")
    blocks = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    shown = {type(rule) for text in blocks for rule in parse_yaml(text, Example, "docs").rules}
    assert shown == set(get_args(get_args(Rule)[0]))
    options = {option for model in (*shown, Serial) for option in model.model_fields}
    assert [option for option in options if f"`{option}`" not in page] == []
