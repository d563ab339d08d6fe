"""Teach from each photo with the proposed fields, and inspect the other photos of its product.

That is what a person gets who changes nothing at the touchscreen. Photos are of one product
if the dataset's truth.jsonl gives them the same label type and product code.
"""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

import cv2
from accuracy import rows_of

from edge_app.engines.weights import find_weights
from edge_app.inspector import Inspector
from edge_app.naming.naming import load_namer
from edge_app.reader.annotate import annotate
from edge_app.reader.images import load_image
from edge_app.reader.models import load_models
from edge_app.teaching.suggestions import decided, suggest
from edge_app.teaching.survey import survey
from edge_app.teaching.teach import teach


def products_of(dataset):
    photos = defaultdict(list)
    for row in rows_of(dataset):
        photos[row["label_type"], row["fields"]["product_code"]].append(row["image"])
    return [names for names in photos.values() if len(names) > 1]


def taught_from(photo, namer):
    found = survey(photo, namer.models)
    requests = [decided(each.request) for each in suggest(namer.examine(found), namer)[0]]
    return teach("carton", found, requests, namer.models)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--out", type=Path, help="a folder for the recipes' and rejects' pictures")
    options = parser.parse_args()
    models = load_models(find_weights(None, print))
    namer, verdicts = load_namer(models, None), []
    for names in products_of(options.dataset):
        photos = {Path(name).stem: load_image(options.dataset / name) for name in names}
        for name, photo in photos.items():
            result = taught_from(photo, namer)
            inspector, pictures = Inspector([result.taught], models), {name: result.picture}
            for other in sorted(photos.keys() - {name}):
                found = inspector.inspect(photos[other])
                verdicts.append(not found.reasons)
                print(f"{other} by {name}:", "; ".join(e.message for e in found.reasons) or "pass")
                if found.reasons and options.out:
                    pictures[f"{other}_by_{name}"] = annotate(photos[other], found)
            for title, picture in pictures.items() if options.out else ():
                options.out.mkdir(parents=True, exist_ok=True)
                cv2.imwrite(str(options.out / f"{title}.jpg"), picture)
    print(f"{sum(verdicts)} of {len(verdicts)} pass")
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
