"""Finding each receipt's shop among look-alikes, from our own OCR.

    python benchmarks/catalog_receipts.py RECEIPTS_FOLDER --cache FOLDER [--learned]

The shops are dealt into two halves. With --learned, which needs the training extra, a model is
trained on each half and tested on the other, so no test receipt's shop was trained on.
"""

import argparse
import json
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from catalog_shops import KINDS, merged_shops, padded

from edge_app.catalog.index import Index
from edge_app.catalog.ties import Tying
from edge_app.cli.train import ENCODER, EPOCHS
from edge_app.evaluation.dataset import load_dataset
from edge_app.reader.models import load_models
from edge_app.training.match.pairs import is_found, pair_of, read_print


def prints_of(folder, truths, kept):
    models = cache(lambda: load_models(None, threads=1))
    kept.mkdir(parents=True, exist_ok=True)
    for truth in truths:
        path = kept / f"{Path(truth.image).stem}.json"
        if not path.exists():
            path.write_text(json.dumps(read_print(folder, truth, models())))
        yield json.loads(path.read_text())


def report(name, halves, alignments):
    found = [
        [(is_found(pair, alignment), is_found(pair, alignment, 5)) for pair in half]
        for half, alignment in zip(halves, alignments, strict=True)
    ]
    (top_1, top_5), count = np.sum(found[0] + found[1], axis=0), sum(map(len, halves))
    each = " and ".join(f"{np.mean(half, axis=0)[0]:.1%}" for half in found)
    print(f"{name}: top-1 {top_1 / count:.1%} ({top_1}; halves {each}), top-5 {top_5 / count:.1%}")


def report_time(index, prints):
    times = []
    for lines in prints:
        started = time.thread_time()
        index.look_up_print(lines, {})
        times.append(1000 * (time.thread_time() - started))
    median, p99, most = np.percentile(times, (50, 99, 100))
    print(f"  a match: median {median:.0f} ms, p99 {p99:.0f} ms, most {most:.0f} ms of CPU time")


def learned(index, halves):
    import torch

    from edge_app.training.encoder import Encoder
    from edge_app.training.match.fit import fit

    torch.set_num_threads(1)
    encode = Encoder(ENCODER)
    return [fit(index, other, encode, EPOCHS, seed=0).exported() for other in halves[::-1]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="where the OCR is kept")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--learned", action="store_true")
    arguments = parser.parse_args()
    truths = load_dataset(arguments.folder)
    prints = list(prints_of(arguments.folder, truths, arguments.cache))
    shops, shop_of = merged_shops(truths)
    table, rows = padded(shops, arguments.rows, arguments.kinds, arguments.seed)
    started = time.thread_time()
    index = Index(table, Tying(list(table.columns), [], {}))
    index.candidates(prints[0])
    took = time.thread_time() - started
    print(
        f"{len(truths)} receipts, {len(shops)} shops, {len(table):,} rows indexed in {took:.1f} s"
    )
    halves = [], []
    for lines, shop in zip(prints, shop_of, strict=True):
        halves[shop % 2].append(pair_of(index, lines, rows[shop]))
    report("fuzzy", halves, (None, None))
    report_time(index, prints)
    given = [(index.look_up_print(p.lines, {}).row, p.row) for half in halves for p in half]
    wrong = sum(row.number != table.numbers[true] for row, true in given if row)
    print(f"  {sum(row is None for row, _ in given)} get no row, and {wrong} a wrong one")
    if arguments.learned:
        alignments = learned(index, halves)
        report("learned", halves, alignments)
        index.alignment = alignments[0]
        report_time(index, prints)
        blind = [replace(each, weights=each.weights * (1, 0)) for each in alignments]
        report("learned, the vote alone", halves, blind)


if __name__ == "__main__":
    main()
