"""Rendered labels of one layout for many products, whose name and ingredients come from a table."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont
import zxingcpp
from biip.checksums import gs1_standard_check_digit

from edge_app.label.base import Box
from edge_app.simulator.labels import scene
from edge_app.simulator.labels.printing import finish

WORDS = {
    "en": {
        "kinds": "Smoked|Roast|Spiced|Sweet|Classic|Organic|Crème|Sautéed|Jalapeño|Wild|Glazed",
        "foods": "Chicken Pie|Salmon Pâté|Beef Ragù|Bean Soup|Lamb Curry|Pork Rolls|Oat Bars"
        "|Rice Salad|Duck Terrine|Leek Quiche|Apple Purée|Cod Fillets",
        "parts": "water|salt|sugar|onion|garlic|rapeseed oil|tomato purée|WHEAT flour|MILK|EGG yolk"
        "|CELERY|MUSTARD seed|SOYA lecithin|SESAME|crème fraîche (MILK)|yeast|pepper|paprika"
        "|lemon juice|cornflour|vinegar|parsley*|thyme|honey*|ALMONDS|acid (E330)|carrot|rice",
        "ends": "Keep below 5°C.|Store at -18°C.|6 x 120 g.|*Organic.|May contain NUTS.|",
        "captions": "Ingredients:|Batch|Packed by Fernhill Kitchens, Dock Road",
    },
    "de": {
        "kinds": "Würzige|Grüne|Süße|Fränkische|Geräucherte|Milde|Feine|Bayerische|Große|Frische",
        "foods": "Käsespätzle|Gemüsebrühe|Klöße|Leberwurst|Rösti|Möhrensuppe|Hähnchenbrust"
        "|Nussecken|Maultaschen|Brötchen|Rote Grütze|Linsen",
        "parts": "Wasser|Speisesalz|Zucker|Zwiebeln|Rapsöl|WEIZENMEHL|MILCH|HÜHNEREI|SELLERIE|SENF"
        "|Gewürze|Stärke|Möhren|Kräuter*|KÄSE|Säuerungsmittel (E330)|Hefe|Äpfel|Essig|HASELNÜSSE"
        "|Knoblauch|Weißkohl|Sonnenblumenöl|Kümmel|Pfeffer|Tomaten*|SOJA|Reis",
        "ends": "Bei +7°C lagern.|Bei -18°C lagern.|12 x 250 g.|*aus Öko-Anbau.|",
        "captions": "Zutaten|Charge|Hergestellt von Talmühle Feinkost",
    },
    "zh": {
        "kinds": "一级|二级|三级|特级|香辣|原味|五香|麻辣|低糖|精选|手工|冷冻",
        "foods": "牛肉干|鸡肉卷|豆腐干|猪肉水饺|绿豆糕|花生酥|鱼丸|玉米饼|芝麻汤圆|红枣糕|腊肠",
        "parts": "水|食用盐|白砂糖|小麦粉|大豆油|鸡蛋|全脂奶粉|花生|芝麻|酱油|香辛料|玉米淀粉|酵母"
        "|一级菜籽油|二氧化硅|三聚磷酸钠|柠檬酸|生姜|大蒜|辣椒|猪肉|糯米粉|蜂蜜|食醋|味精",
        "ends": "贮存于-18℃以下。|净含量6x120克。|保质期十二个月。|开封后一天内食用。|",
        "captions": "配料|批次号|青禾食品有限公司 阴凉干燥处存放",
    },
}
SIZE = (760, 560)
_MARGIN = 30
_BLOCK_PX = 215


@dataclass(frozen=True)
class Product:
    gtin: str
    name: str
    details: str


def _words(language, kind):
    return WORDS[language][kind].split("|")


def make_product(language, number, seed):
    random, gap = Random(f"{language} {number} {seed}"), "" if language == "zh" else " "
    kinds = random.sample(_words(language, "kinds"), random.choice([1, 1, 2, 3]))
    name = gap.join([*kinds, random.choice(_words(language, "foods"))])
    parts = random.sample(_words(language, "parts"), random.randint(1, 16))
    for index in range(0, len(parts), 4):
        share = f"{random.randint(1, 60)}{random.choice(['', '', '.5'])}"
        share = share.replace(".", ",") if language == "de" else share
        parts[index] += f"（{share}%）" if language == "zh" else f" ({share}%)"
    comma, stop = ("，", "。") if language == "zh" else (", ", ". ")
    details = comma.join(parts) + stop + random.choice(_words(language, "ends"))
    body = f"0950600{number:06}"
    return Product(f"{body}{gs1_standard_check_digit(body)}", name, details.strip())


def misprinted(product, language, random):
    """The product with one word wrong, missing or added, and which of those it is."""
    part = random.choice(["name", "details", "details", "details"])
    text = getattr(product, part)
    words = list(re.finditer("[一-鿿]|[0-9]+|[^\\W0-9一-鿿]+", text))
    word, kind = random.choice(words), random.choice(["wrong", "wrong", "missing", "added"])
    others = re.findall("[一-鿿]|[^\\W0-9一-鿿]{3,}", WORDS[language]["parts"])
    new = random.choice([each for each in others if each.casefold() != word[0].casefold()])
    if kind == "wrong" and random.random() < 0.7:
        # The slightest: a digit, an accent, an allergen's capitals or one letter.
        place = random.randrange(len(word[0]))
        plain = word[0].translate(str.maketrans("äöüÄÖÜéèâîùñ", "aouAOUeeaiun"))
        if word[0].isdigit():
            new = str(int(word[0]) + random.choice([1, 3, 10]))
        elif plain != word[0]:
            new = plain
        elif word[0].isupper() and len(word[0]) > 1:
            new = word[0].lower()
        elif word[0].isascii():
            letter = random.choice(
                [each for each in "aeinrstuhmd" if each != word[0][place].lower()]
            )
            new = word[0][:place] + letter + word[0][place + 1 :]
    gap = "" if language == "zh" else " "
    new = {"wrong": new, "missing": "", "added": f"{new}{gap}{word[0]}"}[kind]
    text = " ".join((text[: word.start()] + new + text[word.end() :]).split())
    return Product(**vars(product) | {part: text}), kind


@cache
def _font(path, size):
    return PIL.ImageFont.truetype(path, size, index=2 * (path.suffix == ".ttc"))


def _wrapped(text, font, width, indent):
    lines = [""]
    for word in re.findall("[一-鿿，。]|[^一-鿿，。 ]+ ?| ", text):
        is_full = font.getlength((lines[-1] + word).strip()) > width - indent * (len(lines) == 1)
        lines += [""] * is_full
        lines[-1] += word
    return [line.strip() for line in lines]


def artwork(product, language, batch, face: Path):
    """The ink, and the ingredients' lines. In English they run on from their caption; in German
    they are set close; in Chinese the symbol stands beside them."""
    picture = PIL.Image.new("L", SIZE, 0)
    pen, (caption, batch_caption, maker) = PIL.ImageDraw.Draw(picture), _words(language, "captions")
    full, small = SIZE[0] - 2 * _MARGIN, _font(face, 24)
    size = next(s for s in range(44, 10, -1) if _font(face, s).getlength(product.name) <= full)
    pen.text((_MARGIN, 52), product.name, 255, _font(face, size), anchor="lm")
    for y in (95, 375):
        pen.line((_MARGIN, y, SIZE[0] - _MARGIN, y), 255, 2)
    pen.text((_MARGIN, 132), caption, 255, small, anchor="ls")
    indent = small.getlength(caption) + 12 if language == "en" else 0
    width, top = full - 190 * (language == "zh"), 132 if indent else 168
    for size in range(26, 15, -1):
        lines = _wrapped(product.details, _font(face, size), width, indent)
        pitch = size * {"en": 1.3, "de": 1.15, "zh": 1.35}[language]
        if len(lines) * pitch <= _BLOCK_PX:
            break
    for row, line in enumerate(lines):
        place = _MARGIN + indent * (row == 0), top + row * pitch
        pen.text(place, line, 255, _font(face, size), anchor="ls")
    pen.text((_MARGIN, 425), batch_caption, 255, small, anchor="ls")
    pen.text((220, 425), batch, 255, _font(face, 30), anchor="ls")
    pen.text((_MARGIN, 500), maker, 255, small, anchor="ls")
    symbol = zxingcpp.create_barcode(
        f"(01){product.gtin}(10){batch}", zxingcpp.DataMatrix, gs1=True, force_square=True
    )
    ink, modules = np.array(picture), 255 - np.array(symbol.to_image(scale=6))
    y = 150 if language == "zh" else 400
    ink[y : y + len(modules), 595 : 595 + len(modules)] = modules
    return ink, lines


def photo_of(ink, random, is_for_teaching=False):
    view = Box(0, 0, scene.WIDTH, scene.HEIGHT)
    turns, harshness = (0, 0.2) if is_for_teaching else (random.choice([0, 0, 1, 2]), 1)
    pose = scene.make_pose(SIZE, random, view, turns, tilt=harshness)
    frame = scene.carton(random, view if is_for_teaching else scene.bounds(pose, SIZE))
    scene.lay(frame, finish(ink, "thermal", random), pose, (240, 242, 242))
    return scene.photograph(frame, random, harshness)
