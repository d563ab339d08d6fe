"""The pretrained sentence encoder, which teaches the matcher's trigram vectors."""

from collections.abc import Sequence

import torch
from transformers import AutoModel, AutoTokenizer

from edge_app.errors import UserError

_TEXTS_AT_ONCE = 64
_LONGEST_TOKENS = 48


class Encoder:
    def __init__(self, name: str) -> None:
        """`name` is a model on the Hugging Face hub, or a folder."""
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name)
            self._model = AutoModel.from_pretrained(name).eval()
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise UserError(f"The encoder {name} cannot be loaded: {cause}") from error

    def __call__(self, texts: Sequence[str]) -> torch.Tensor:
        """The mean of each text's token states."""
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        vectors = torch.empty(len(texts), self._model.config.hidden_size)
        for first in range(0, len(order), _TEXTS_AT_ONCE):
            places = order[first : first + _TEXTS_AT_ONCE]
            batch = self._tokenizer(
                [texts[place].lower() for place in places],
                padding=True,
                truncation=True,
                max_length=_LONGEST_TOKENS,
                return_tensors="pt",
            )
            with torch.no_grad():
                states = self._model(**batch).last_hidden_state
            mask = batch["attention_mask"][..., None]
            vectors[places] = (states * mask).sum(1) / mask.sum(1)
        return vectors
