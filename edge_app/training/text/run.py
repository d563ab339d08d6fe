"""A whole training run: the variants, their ensemble, the student and its ONNX file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import torch
from numpy.typing import NDArray

from edge_app.evaluation.matching import tally
from edge_app.naming.tagger_inputs import Inputs, inputs_of, padded, windows
from edge_app.naming.text_branch import Tagger, TaggerSpec, best_spans, network_inputs, softmax
from edge_app.naming.untaught_values import value_of
from edge_app.settings.yaml_file import write_atomically
from edge_app.training.export import write_onnx
from edge_app.training.progress import Track, silently
from edge_app.training.text.examples import Example
from edge_app.training.text.fitting import Answers, Corpus, Guidance, answers_of, fit
from edge_app.training.text.network import Network
from edge_app.training.text.options import SCRATCH, Variant

_TRIALS = 60
_PARITY = 2e-3


@dataclass(frozen=True)
class Plan:
    variants: Sequence[Variant]
    steps: int
    student_steps: int
    """With 0 there is no student, and the one variant is exported itself."""
    seed: int = 0


@dataclass(frozen=True)
class Score:
    name: str
    f1: float
    """Micro-F1 of the values on the validation pages."""
    weight: float | None = None


def train(
    plan: Plan, corpus: Corpus, validation: Sequence[Example], track: Track = silently
) -> tuple[Network, list[Score]]:
    def trained(variant: Variant, number: int, guidance: Guidance | None = None) -> Network:
        seed = 100 * plan.seed + number
        torch.manual_seed(seed)
        layers, steps = (2, plan.steps) if guidance is None else (1, plan.student_steps)
        network = Network(len(corpus.spec.classes), variant, layers)
        fit(network, corpus, steps, seed, guidance, track)
        return network

    def guesses(network: Network) -> list[NDArray[Any]]:
        return [softmax(each.logits) for each in answers_of(network, corpus, validation)]

    def f1(probabilities: Sequence[NDArray[Any]]) -> float:
        return micro_f1(validation, probabilities, corpus.spec)

    teachers = [trained(variant, number) for number, variant in enumerate(plan.variants)]
    guessed = [guesses(teacher) for teacher in teachers]
    if not plan.student_steps:
        return teachers[0], [Score(plan.variants[0].name, f1(guessed[0]))]
    weights = ensemble_weights(guessed, validation, corpus.spec, plan.seed)
    scores = [
        Score(variant.name, f1(probabilities), weight)
        for variant, probabilities, weight in zip(plan.variants, guessed, weights, strict=True)
    ]
    variant = replace(plan.variants[0], name="plain", backbone=SCRATCH)
    student = trained(variant, len(teachers), _guidance(teachers, weights, corpus))
    blended = [_blend(page, weights) for page in zip(*guessed, strict=True)]
    return student, [
        *scores,
        Score("ensemble", f1(blended)),
        Score("student", f1(guesses(student))),
    ]


def micro_f1(
    examples: Sequence[Example], probabilities: Sequence[NDArray[Any]], spec: TaggerSpec
) -> float:
    tallies = []
    for example, chances in zip(examples, probabilities, strict=True):
        page = example.page
        read = {
            span.name: value_of(spec.fields[span.name], page.text(span.tokens), page.is_chinese)
            for span in best_spans(page, chances, spec)
        }
        tallies.append(tally(spec.fields, read, example.fields))
    return sum(part for part, _ in tallies) / max(1, sum(whole for _, whole in tallies))


def ensemble_weights(
    guessed: Sequence[Sequence[NDArray[Any]]],
    validation: Sequence[Example],
    spec: TaggerSpec,
    seed: int,
) -> list[float]:
    """Those that make the true tags likeliest. F1 itself is flat over most weights."""
    classes = spec.classes
    tags = [classes.index(n) if n in classes else 0 for each in validation for n in each.names]
    of_the_truth = [np.concatenate(pages)[np.arange(len(tags)), tags] for pages in guessed]

    def surprise(trial: optuna.Trial) -> float:
        weights = [trial.suggest_float(str(n), 0.01, 1) for n in range(len(guessed))]
        return float(-np.log(_blend(of_the_truth, weights) + 1e-9).mean())

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(surprise, n_trials=_TRIALS)
    weights = list(study.best_params.values())
    return [weight / sum(weights) for weight in weights]


def _blend(arrays: Sequence[NDArray[Any]], weights: Sequence[float]) -> NDArray[Any]:
    return np.asarray(np.average(arrays, axis=0, weights=weights), np.float32)


def _guidance(teachers: Sequence[Network], weights: Sequence[float], corpus: Corpus) -> Guidance:
    """The ensemble's logits, and the hidden states of its weightiest member."""
    examples = [*corpus.general, *corpus.specific]
    logits: list[list[NDArray[Any]]] = []
    for index in np.argsort(weights):
        answers = answers_of(teachers[index], corpus, examples)
        logits.append([np.log(softmax(each.logits) + 1e-30) for each in answers])
    shares = sorted(weights)
    return {
        id(example): Answers(np.log(_blend(list(np.exp(logs)), shares)), last.hidden)
        for example, last, *logs in zip(examples, answers, *logits, strict=True)
    }


def export(network: Network, spec: TaggerSpec, examples: Sequence[Example], folder: Path) -> Tagger:
    """Writes tagger.onnx and tagger.json, unless the file would answer unlike the network."""
    batches = [
        network_inputs(padded(inputs_of(example.page, window, spec.sees), spec.window), spec)
        for example in examples[:8]
        for window in windows(example.page, spec.window)
    ]
    engine = write_onnx(
        network.cpu(),
        batches,
        folder / "tagger.onnx",
        atol=_PARITY,
        compared=lambda batch: batch[2] > 0,  # Padding is in no phrase.
        input_names=Inputs._fields[: len(batches[0])],
        output_names=["logits"],
    )
    write_atomically(folder / "tagger.json", f"{spec.model_dump_json(indent=2)}\n".encode())
    return Tagger(engine, spec)
