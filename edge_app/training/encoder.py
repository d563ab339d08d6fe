"""Pretrained text encoders, which teach the tagger and the matcher."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer

from edge_app.errors import UserError

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_TEXT_SUBWORDS, _TEXTS_AT_ONCE = 48, 64
_RUN_SUBWORDS, _RUNS_AT_ONCE = 16, 128


def load_encoder(name: str, role: str, **tokenizing: bool) -> tuple[Any, Any]:
    """Its tokenizer and itself. `name` is a model on the Hugging Face hub, or a folder."""
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, **tokenizing)
        return tokenizer, AutoModel.from_pretrained(name).float()
    except (OSError, ValueError) as error:
        cause = str(error).split("\n")[0]
        raise UserError(f"The {role} {name} cannot be loaded: {cause}") from error


def _summed_states(tokenizer: Any, model: Any, texts: list[str], longest: int) -> tuple[Any, Any]:
    """The sum of each text's token states, and their count."""
    encoded = tokenizer(
        texts, padding=True, truncation=True, max_length=longest, return_tensors="pt"
    ).to(model.device)
    mask = encoded["attention_mask"][..., None]
    with torch.no_grad():
        return (model(**encoded)[0].float() * mask).sum(dim=1), mask.sum(dim=1)


class Encoder:
    """The sentence encoder that teaches the matcher's trigram vectors."""

    def __init__(self, name: str) -> None:
        self._tokenizer, self._model = load_encoder(name, "encoder")

    def __call__(self, texts: Sequence[str]) -> torch.Tensor:
        """The mean of each text's token states."""
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        vectors = torch.empty(len(texts), self._model.config.hidden_size)
        for first in range(0, len(order), _TEXTS_AT_ONCE):
            places = order[first : first + _TEXTS_AT_ONCE]
            part = [texts[place].lower() for place in places]
            sums, counts = _summed_states(self._tokenizer, self._model, part, _TEXT_SUBWORDS)
            vectors[places] = sums / counts
        return vectors


class PhraseEncoder:
    """The tagger's. Frozen, it reads each run of words once, which a CPU can afford."""

    def __init__(self, name: str) -> None:
        self._tokenizer, model = load_encoder(name, "backbone", add_prefix_space=True)
        self._model = model.to(DEVICE, torch.bfloat16).eval()
        self.width: int = model.config.hidden_size
        self._known = {"": torch.zeros(self.width, dtype=torch.bfloat16)}

    def of_tokens(self, texts: Sequence[Sequence[str]], phrases: Sequence[Sequence[int]]) -> Any:
        """A vector for each token of each page: zeros for a number, a mark or padding."""
        runs = [word_runs(*page) for page in zip(texts, phrases, strict=True)]
        self.learn([run for page in runs for run in page])
        vectors = [self._known[run] for page in runs for run in page]
        return torch.stack(vectors).float().reshape(len(runs), -1, self.width)

    def learn(self, runs: Sequence[str]) -> None:
        """Many at once go much faster than those of one batch of pages."""
        new = sorted(set(runs) - self._known.keys(), key=lambda run: (len(run), run))
        for start in range(0, len(new), _RUNS_AT_ONCE):
            part = new[start : start + _RUNS_AT_ONCE]
            sums, _ = _summed_states(self._tokenizer, self._model, part, _RUN_SUBWORDS)
            vectors = torch.nn.functional.layer_norm(sums, (self.width,))
            self._known.update(zip(part, vectors.bfloat16().cpu(), strict=True))


@cache
def phrase_encoder(name: str) -> PhraseEncoder:
    """One for all the teachers of a run."""
    return PhraseEncoder(name)


def word_runs(texts: Sequence[str], phrases: Sequence[int]) -> list[str]:
    """For each entry of `phrases`, the words that stand together with its token."""

    def key(index: int) -> int:
        is_wordy = index < len(texts) and (texts[index][0].isalpha() or texts[index] in ".'&")
        return phrases[index] if is_wordy else -1

    runs: list[str] = []
    for phrase, group in groupby(range(len(phrases)), key):
        indices = list(group)
        words = [texts[i].lower() for i in indices if phrase >= 0 and texts[i][0].isalpha()]
        run = "".join(word if word >= "一" else f" {word}" for word in words).strip()
        runs += [run if len(run) > 1 else ""] * len(indices)
    return runs
