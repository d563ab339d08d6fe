"""The recogniser in INT8 against FP32, on the lines that reading cuts from rendered labels."""

import argparse
from dataclasses import replace
from time import thread_time

import numpy as np

from edge_app.engines.choice import EngineChoice
from edge_app.inspector import Inspector
from edge_app.reader.models import load_models
from edge_app.reader.ocr.recognizer import spell
from edge_app.simulator.speed import rendered_trials


class Both:
    """Reads each line in both precisions, and answers with the first."""

    def __init__(self, *recognizers):
        self._recognizers, self.rows = recognizers, []

    def read(self, line, stretch=1):
        answers, row = [], []
        for recognizer in self._recognizers:
            start = thread_time()
            answers.append(recognizer.read(line, stretch))
            took_ms = 1000 * (thread_time() - start)
            printed = [glyph for glyph in answers[-1] if glyph.character != " "]
            row.append((spell(printed), min((g.confidence for g in printed), default=0), took_ms))
        self.rows.append(row)
        return answers[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layouts", type=int, default=8)
    options = parser.parse_args()
    full, small = (load_models(None, 1, choice=EngineChoice(precision=p)) for p in ("fp32", "auto"))
    both = Both(full.recognizer, small.recognizer)
    verdicts = [
        [
            Inspector([trial.template], models).inspect(trial.frame).verdict
            for models in (replace(full, recognizer=both), small)
        ]
        for trial in rendered_trials(options.layouts, 5, small)
    ]
    print(
        f"{small.backend}: {sum(a == b for a, b in verdicts)} of {len(verdicts)} verdicts the same"
    )
    print(f"{sum(a[0] == b[0] for a, b in both.rows)} of {len(both.rows)} lines the same")
    for a, b in both.rows:
        if a[0] != b[0]:
            print(f"  {a[0]!r} at {a[1]:.2f} became {b[0]!r} at {b[1]:.2f}")
    changes = np.percentile([abs(a[1] - b[1]) for a, b in both.rows], [90, 99])
    print(
        "The weakest character's confidence moves by {:.3f} at p90, {:.3f} at p99".format(*changes)
    )
    times = np.mean([[a[2], b[2]] for a, b in both.rows], axis=0)
    print("A line takes {:.1f} ms of CPU in FP32 and {:.1f} in INT8".format(*times))


if __name__ == "__main__":
    main()
