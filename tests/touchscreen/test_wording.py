"""Both languages are complete, and the pages need nothing from outside."""

import ast
import json
import re
from typing import get_args

from edge_app.label.reasons import Code
from edge_app.messages.catalogs import NAMES, catalog, translate
from edge_app.messages.message import id_of, without_id
from edge_app.plc.interlock import StopCause
from edge_app.station.quality import challenge
from edge_app.station.status import AlarmCode
from edge_app.touchscreen.app import STATIC
from tests.touchscreen.panel import CHINESE

PAGES = {
    path.name: path.read_text(encoding="utf-8")
    for path in STATIC.rglob("*")
    if path.suffix in (".js", ".css", ".html")
}


def refusals():
    sources = (
        "touchscreen/**/*",
        "station/quality/*",
        "maintenance/user*",
        "approval/commands",
        "approval/reviews",
        "plant/[dops]*",
    )
    for path in (each for source in sources for each in STATIC.parents[1].glob(f"{source}.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            is_refusal = getattr(getattr(node, "func", None), "id", "") in (
                "UserError",
                "HTTPException",
            )
            if is_refusal and isinstance(node.args[-1], ast.Constant):
                yield node.args[-1].value


def test_every_sentence_has_its_chinese():
    summary = (STATIC.parents[1] / "pages/summary.html").read_text(encoding="utf-8")
    shown = set(re.findall(r'\b(?:t|stored)\(\s*"([^"]*)"', "".join([*PAGES.values(), summary])))
    remedies = {code.remedy for code in Code}
    names = {name for of_kind in NAMES.values() for name in of_kind.values()}
    assert len(shown) > 300
    assert {*shown, *remedies, *names, *refusals()} - CHINESE.keys() == set()


# All that words a reason, an alarm, or a refusal of what can be done at the screen.
SPOKEN = (
    "judge/*", "reader/checks/*", "reader/ocr/damage", "reader/code_only", "reader/fields",
    "reader/images", "reader/pipeline", "reader/values", "station/**/*", "plc/interlock",
    "cameras/triggers", "catalog/[eisw]*", "catalog/column", "touchscreen/lessons",
    "touchscreen/orders", "touchscreen/refusals", "approval/into_service", "approval/commands",
    "approval/clashes", "approval/pictures", "reader/companions",
    "teaching/barcodes", "teaching/code_only", "teaching/edits", "teaching/fields",
    "teaching/teach", "teaching/twins", "teaching/widen",
    "naming/any_layout", "naming/doubts", "reader/quick_survey",
)  # fmt: skip
UNSPOKEN = ("station/replay.py", "station/commands.py")
# An audit entry's subject, stored keys, and what only a programmer meets.
NO_SENTENCES = (
    r"(after record|record|test|recipe|on) \{\}|only decided|Value error|it was asked for"
    r"|it would now pass"
)


def texts_in(node):
    """With {} for each argument. Not docstrings, patterns or what goes to a log."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.Call) and re.match(r"(log|re)\.|print$", ast.unparse(node.func)):
        return
    if isinstance(node, ast.JoinedStr):
        yield "".join(
            each.value if isinstance(each, ast.Constant) else "{}" for each in node.values
        )
    elif isinstance(node, ast.Constant):
        yield from [re.sub(r"\{[^{}]*\}", "{}", node.value)] if isinstance(node.value, str) else []
    else:
        for child in ast.iter_child_nodes(node):
            yield from texts_in(child)


def test_every_message_of_the_station_has_its_chinese():
    """A sentence may be put together from pieces, so its words need only stand in some template."""
    known, missing = "\n".join(CHINESE).lower(), set()
    paths = {path for source in SPOKEN for path in STATIC.parents[1].glob(f"{source}.py")}
    for path in (each for each in paths if not each.as_posix().endswith(UNSPOKEN)):
        for text in texts_in(ast.parse(path.read_text(encoding="utf-8"))):
            pieces = [piece.strip(" :.,;()") for piece in text.lower().split("{}")]
            is_known = all(piece in known for piece in pieces if re.search("[a-z] [a-z]", piece))
            if not (is_known or re.match(NO_SENTENCES, text)):
                missing.add(f"{path.name}: {text}")
    assert sorted(missing) == [], "add them to zh.po"


# What only the command line, the library or a log says, which are in English.
ENGLISH = (
    r"(cli|engines|evaluation|learning|library|simulator|training|approval/candidates)/"
    r"|maintenance/(doctor|control|archive)|records/(backup|verify|export/manifest)"
    r"|settings/(config|camera_config)|teaching/(changes|options|report)|touchscreen/process"
)
# Keys, such as an audit entry's subject.
KEYS = r"(after record|record|job|test|recipe|user) \{\}"


def test_no_new_message_is_translated_by_matching_its_english():
    def needs_matching(template):
        text = template.replace("{}", "7")
        matched = translate(without_id(text), "zh")
        is_chinese = re.search("[\u4e00-\u9fff]", matched)
        return is_chinese and matched != translate(text, "zh") and not text.isupper()

    lost = set()
    for path in STATIC.parents[1].rglob("*.py"):
        name = path.relative_to(STATIC.parents[1]).as_posix()
        if re.match(ENGLISH, name):
            continue
        for node in ast.walk(ast.parse(path.read_bytes())):
            texts = [node] if isinstance(node, ast.JoinedStr) else []
            if is_worded(node) and len(node.args) == 1 and isinstance(node.args[0], ast.Constant):
                texts = node.args
            for template in (next(texts_in(each)) for each in texts):
                if needs_matching(template) and not re.fullmatch(KEYS, template):
                    lost.add(f"{name}: {template}")
    assert sorted(lost) == [], "make each a Message, with its entry in zh.po"


def is_worded(node):
    name = getattr(getattr(node, "func", None), "id", "")
    return re.fullmatch(
        "Message|Refusal|BadImage|Unfit|PortLost|(User|Camera|Link|Storage)Error", name
    )


def test_every_message_with_arguments_has_its_id_in_the_catalog():
    ids = {
        id_of(node.args[0].value)
        for path in STATIC.parents[1].rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if is_worded(node) and node.args[1:] and isinstance(node.args[0], ast.Constant)
    }
    spoken = (path for source in SPOKEN for path in STATIC.parents[1].glob(f"{source}.py"))
    ids |= {
        id_of(node.args[2].value)
        for node in (node for path in spoken for node in ast.walk(ast.parse(path.read_bytes())))
        if getattr(getattr(node, "func", None), "id", "") == "raising"
        if node.args[2:] and isinstance(node.args[2], ast.Constant)
    }
    assert len(ids) > 150
    assert {id for id in ids if not CHINESE.keys() & {id, id[0].lower() + id[1:]}} == set()


def test_translations_name_only_arguments_that_their_messages_have():
    for english, wording in [*CHINESE.items(), *catalog("en").items()]:
        used = set(re.findall(r"\{(\w+)(?::words)?\}", wording))
        if "{}" in english:
            assert used <= set(map(str, range(english.count("{}")))), english
        else:
            assert used == set(re.findall(r"\{(\w+)\}", english)), english


def test_the_shipped_font_has_every_chinese_character():
    def is_shipped(character):
        row = character.encode("gb2312")[0]
        return row in (0xA1, 0xA3) or 0xB0 <= row < 0xF8

    characters = set(re.findall("[\u2e80-\uffef]", f"{CHINESE}{PAGES}"))
    assert {character for character in characters if not is_shipped(character)} == set()


def test_the_keyboard_has_the_characters_of_names():
    sounds = json.loads((STATIC / "pinyin.json").read_bytes())
    wanted = {"yue": "玥", "zhe": "喆", "kun": "堃", "sheng": "昇", "yi": "祎"}
    assert all(character in sounds[sound] for sound, character in wanted.items())


def test_every_code_has_its_words():
    def named_in(page):
        return set(re.findall(r"(\w+): \[?\s*t\(", PAGES[page]))

    assert {code.value for code in Code} <= NAMES["reason"].keys()
    assert set(get_args(challenge.TestCarton)) <= named_in("words.js")
    assert {*get_args(AlarmCode), *get_args(StopCause)} <= named_in("notices.js")


def test_no_page_loads_from_outside_or_builds_markup_from_text():
    for name, page in PAGES.items():
        assert not re.search(r"https?://(?!www\.w3\.org/2000/svg)|[a-z]HTML\b", page), name
