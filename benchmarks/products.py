"""One recipe for hundreds of products: good labels, and ones with a wrong word, against a table.

Each of three layouts is taught from one product. Exits 1 if a target is missed.
"""

import argparse
import re
from collections import Counter
from pathlib import Path
from random import Random
from statistics import median

from product_labels import artwork, make_product, misprinted, photo_of

from edge_app.catalog.index import Index
from edge_app.catalog.table import Table
from edge_app.catalog.ties import Tying
from edge_app.errors import UserError
from edge_app.inspector import Inspector
from edge_app.reader.annotate import annotate
from edge_app.reader.images import save_image
from edge_app.reader.models import load_models
from edge_app.teaching.request import FieldRequest
from edge_app.teaching.survey import survey
from edge_app.teaching.teach import teach

FACES = {
    "en": "LiberationSans-Regular.ttf",
    "de": "Carlito-Regular.ttf",
    "zh": "NotoSansCJK-Regular.ttc",
}
LEAST_PASSED = 0.99


def inspector_for(products, language, face, models):
    ink, lines = artwork(products[0], language, "K4072", face)
    photo = photo_of(ink, Random(products[0].details), is_for_teaching=True)
    requests = [
        FieldRequest("product", products[0].name, "text"),
        FieldRequest("details", "\n".join(filter(re.compile(r"\w").search, lines)), "text"),
        FieldRequest("batch", "K4072"),
    ]
    taught = teach("label", survey(photo, models, ["K4072"]), requests, models).taught
    cells = zip(*((each.gtin, each.name, each.details) for each in products), strict=True)
    columns = dict(zip(("gtin", "product", "details"), map(list, cells), strict=True))
    table = Table("products", columns, list(range(2, len(products) + 2)))
    return Inspector([taught], models, catalog=Index(table, Tying([*columns], [taught.recipe], {})))


def try_language(language, face, options, models):
    products = [make_product(language, n, options.seed) for n in range(options.products)]
    try:
        inspector, counts, times = inspector_for(products, language, face, models), Counter(), []
    except UserError as refusal:
        print(f"{language}: not taught, so none of its good labels passes. {refusal}")
        return Counter(good=options.products)
    for index in range(options.products + options.bad):
        random = Random(f"{language} {options.seed} {index}")
        product, kind = products[index % len(products)], "good"
        if index >= len(products):
            product, kind = misprinted(product, language, random)
        ink = artwork(product, language, f"K{random.randrange(10_000):04}", face)[0]
        frame = photo_of(ink, random)
        inspection = inspector.inspect(frame)
        has_passed = inspection.verdict == "pass"
        counts.update(
            {"bad": 1, "escapes": has_passed}
            if kind != "good"
            else {"good": 1, "passed": has_passed}
        )
        times.append(inspection.reading.timings_ms["total"])
        if has_passed != (kind == "good"):
            save_image(options.out / f"{language}_{index}.jpg", annotate(frame, inspection))
            why = [reason.message for reason in inspection.reasons] or [product]
            print(language, index, kind, *why, flush=True)
    print(f"{language}: {dict(counts)}, {median(times):.0f} ms at the median")
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", type=Path, help="a folder that holds the three faces")
    parser.add_argument("--out", type=Path, required=True, help="for pictures of the failures")
    parser.add_argument("--faces", nargs=3, default=[*FACES.values()], metavar="FILE")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--products", type=int, default=134, help="of each layout")
    parser.add_argument("--bad", type=int, default=334, help="labels of each layout")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    models, counts = load_models(None), Counter()
    for language, name in zip(FACES, options.faces, strict=True):
        counts.update(try_language(language, next(options.fonts.rglob(name)), options, models))
    print(f"Good labels passed: {counts['passed']} of {counts['good']}")
    print(f"Bad labels passed: {counts['escapes']} of {counts['bad']}")
    raise SystemExit(counts["escapes"] > 0 or counts["passed"] < LEAST_PASSED * counts["good"])


if __name__ == "__main__":
    main()
