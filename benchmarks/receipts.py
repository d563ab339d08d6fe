"""The tagger on SROIE receipts, with and without Vancl. Needs the training extra.

    python benchmarks/receipts.py RECEIPTS_FOLDER

Vendors are split, so no test receipt's vendor was trained on. The text is the dataset's own
transcript, as in the Vancl paper. Nothing is kept of the models.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import mean, stdev

from edge_app.cli.train import ENCODER
from edge_app.evaluation.dataset import load_dataset
from edge_app.naming.text_branch import TaggerSpec, best_spans, softmax
from edge_app.reader.models import load_models
from edge_app.reader.ocr.lookalikes import loosely
from edge_app.training.text.examples import dataset_example, field_types, split_by_layout
from edge_app.training.text.fitting import Corpus, answers_of
from edge_app.training.text.options import SCRATCH, Variant
from edge_app.training.text.run import Plan, train


def entity_f1(network, corpus, examples) -> float:
    """An entity is right when its text is exactly that of a true span on the same transcript."""
    right = total = 0
    for example, answers in zip(examples, answers_of(network, corpus, examples), strict=True):
        page, names = example.page, example.names
        spans = best_spans(page, softmax(answers.logits), corpus.spec)
        for span in spans:
            beside = (span.tokens[0] - 1, span.tokens[-1] + 1)
            is_whole = all(names[i] != span.name for i in beside if 0 <= i < len(names))
            right += is_whole and all(names[index] == span.name for index in span.tokens)
        total += len(spans) + len(example.fields)
    return 200 * right / total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--backbone", default=ENCODER, help=f"or {SCRATCH}, from scratch")
    arguments = parser.parse_args()
    rows = [
        row.model_copy(update={"label_type": loosely(row.true_values.get("company", ""))[:8]})
        for row in load_dataset(arguments.folder)
    ]
    types, models = field_types(rows), load_models(None)
    training, test = (
        [dataset_example(arguments.folder, row, types, models) for row in part]
        for part in split_by_layout(rows, seed=0)
    )
    found = sum(len(set(each.names) - {None}) for each in test)
    print(f"{len(training)} receipts to train on, {len(test)} to test on; {types}")
    print(f"{found} of {sum(len(each.fields) for each in test)} test values are in the transcripts")
    corpus = Corpus([], training, TaggerSpec(fields=types, window=Variant().window, sees=True))
    plain = Variant(
        "dropout" + "+frozen" * (arguments.backbone != SCRATCH), arguments.backbone, sees=True
    )
    for name, variant in (("without Vancl", plain), ("with Vancl", replace(plain, vancl="js"))):
        scores = []
        for seed in range(arguments.seeds):
            network, _ = train(Plan([variant], arguments.steps, 0, seed), corpus, [])
            scores.append(entity_f1(network, corpus, test))
        spread = stdev(scores) if len(scores) > 1 else 0
        each = ", ".join(f"{score:.1f}" for score in scores)
        print(f"{name}: entity F1 {mean(scores):.1f} ± {spread:.1f} ({each})", flush=True)


if __name__ == "__main__":
    main()
