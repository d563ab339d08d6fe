"""The one tagger, with the MLDP paper's variants and Vancl's second flow as options."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn
from torch.nn import functional
from transformers import DebertaV2Config, DebertaV2Model

from edge_app.naming.tagger_inputs import BUCKETS, MEASURES, NEIGHBOURS, PATCH_SIZE
from edge_app.training.encoder import load_encoder, phrase_encoder
from edge_app.training.text.options import Variant

Module: Any = nn.Module
WIDTH = 96
_ROUNDS = 3
_DROPOUT_SAMPLES, _DROPOUT = 5, 0.2


class Network(Module):  # type: ignore[misc]
    def __init__(self, classes: int, variant: Variant, layers: int = 2) -> None:
        super().__init__()
        self.variant = variant
        self.grams = nn.Embedding(BUCKETS, WIDTH, padding_idx=0)
        self.grams.weight.data *= 0.15
        self.measures = _two_layers(MEASURES)
        self.eye = _two_layers(3 * PATCH_SIZE[0] * PATCH_SIZE[1]) if variant.sees else None
        self.outer_eye = _two_layers(3 * PATCH_SIZE[0] * PATCH_SIZE[1]) if variant.vancl else None
        self.rounds = nn.ModuleList(_Neighbourhood() for _ in range(_ROUNDS))
        self.meanings = _Meanings(variant.backbone) if variant.has("frozen") else None
        self.backbone = _Pretrained(variant.backbone) if variant.is_fine_tuned else _Scratch(layers)
        self.bilstm = _BiLstm() if variant.has("bilstm") else None
        self.norm = nn.LayerNorm(WIDTH)
        self.head = nn.Linear(WIDTH, classes)

    def forward(self, *inputs: Any) -> Any:
        """As it is exported: the standard flow alone."""
        return self.head(self.hidden(*inputs))

    def hidden(
        self,
        grams: Any,
        neighbours: Any,
        phrases: Any,
        measures: Any,
        patches: Any = None,
        texts: Sequence[Sequence[str]] = (),
        paint: Any = None,
    ) -> Any:
        """`paint` gives each token a colour, and makes this the vision-enhanced flow."""
        state = self.grams(grams).sum(dim=2) + self.measures(measures)
        if self.meanings is not None:
            state = state + self.meanings(texts, phrases)
        if self.eye is not None:
            pictures = _coloured(patches, paint).flatten(2)
            state = state + self.eye(pictures)
            if self.outer_eye is not None and paint is not None:
                state = state + self.outer_eye(pictures)
        together = (phrases[:, :, None] == phrases[:, None, :]).float()
        together = together / together.sum(dim=2, keepdim=True)
        for neighbourhood in self.rounds:
            state = state + neighbourhood(state, neighbours, together)
        present = (phrases > 0).long()
        state = state + self.backbone(state, present, texts)
        if self.bilstm is not None:
            state = state + self.bilstm(state, present)
        return self.norm(state)

    def samples(self, hidden: Any) -> Any:
        """Logits for training: under multi-sample dropout, one set for each mask."""
        if not self.variant.has("dropout"):
            return self.head(hidden)[None]
        return self.head(functional.dropout(hidden.expand(_DROPOUT_SAMPLES, -1, -1), _DROPOUT))


def _two_layers(inputs: int) -> Any:
    return nn.Sequential(nn.Linear(inputs, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))


def _coloured(patches: Any, paint: Any) -> Any:
    pictures = patches[..., None].expand(-1, -1, -1, -1, 3)
    if paint is None:
        return pictures
    pictures = pictures.clone()
    is_field = paint.any(dim=-1)[:, :, None, None, None]
    inside = pictures[:, :, 1:-1, 1:-1]
    pictures[:, :, 1:-1, 1:-1] = torch.where(is_field, paint[:, :, None, None], inside)
    return pictures


class _Neighbourhood(Module):  # type: ignore[misc]
    """Tells a token of its phrase and of the tokens beside, over and under it. A text encoder
    knows only the reading order, and would take far longer to learn what lies above what."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.message = nn.Linear(WIDTH, WIDTH // 2)
        self.mix = nn.Sequential(
            nn.Linear((2 + NEIGHBOURS // 2) * WIDTH, 128), nn.ReLU(), nn.Linear(128, WIDTH)
        )

    def forward(self, state: Any, neighbours: Any, together: Any) -> Any:
        state = self.norm(state)
        pages, tokens = state.shape[:2]
        messages = self.message(state)
        table = torch.cat([torch.zeros_like(messages[:, :1]), messages], dim=1).flatten(0, 1)
        rows = (
            neighbours.long() + (tokens + 1) * torch.arange(pages).to(state.device)[:, None, None]
        )
        heard = table.index_select(0, rows.flatten()).reshape(pages, tokens, -1)
        return self.mix(torch.cat([state.to(heard.dtype), together @ state, heard], dim=2))


class _Scratch(Module):  # type: ignore[misc]
    def __init__(self, layers: int) -> None:
        super().__init__()
        settings: dict[str, Any] = {
            "vocab_size": 1,
            "hidden_size": WIDTH,
            "num_hidden_layers": layers,
            "num_attention_heads": 2,
            "intermediate_size": 2 * WIDTH,
            "hidden_dropout_prob": 0.0,
            "attention_probs_dropout_prob": 0.0,
            "relative_attention": True,
            "max_relative_positions": 16,
            "pos_att_type": ["c2p", "p2c"],
            "position_biased_input": False,
            "max_position_embeddings": 4096,
        }
        self.deberta = DebertaV2Model(DebertaV2Config(**settings))

    def forward(self, state: Any, present: Any, texts: Sequence[Sequence[str]]) -> Any:
        return self.deberta(inputs_embeds=state, attention_mask=present).last_hidden_state


class _Pretrained(Module):  # type: ignore[misc]
    """Reads the words with its own vocabulary. Each subword also carries its token's layout."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.tokenizer, self.pretrained = load_encoder(name, "backbone", add_prefix_space=True)
        embeddings = self.pretrained.get_input_embeddings().requires_grad_(False)
        self.inward = nn.Linear(WIDTH, embeddings.embedding_dim)
        for weights in self.inward.parameters():
            nn.init.zeros_(weights)
        # RoBERTa keeps two of its positions for padding.
        self.most_subwords = self.pretrained.config.max_position_embeddings - 2
        self.outward = nn.Linear(self.pretrained.config.hidden_size, WIDTH)

    def forward(self, state: Any, present: Any, texts: Sequence[Sequence[str]]) -> Any:
        encoded = self.tokenizer(
            [list(words) for words in texts],
            is_split_into_words=True, padding=True, return_tensors="pt", verbose=False,
        )  # fmt: skip
        owners = [[-1 if t is None else t for t in encoded.word_ids(n)] for n in range(len(texts))]
        tokens = torch.arange(state.shape[1])
        owned = (torch.tensor(owners)[:, :, None] == tokens).to(state)
        encoded = encoded.to(state.device)
        words = self.pretrained.get_input_embeddings()(encoded["input_ids"])
        parts = zip(
            (words + owned @ self.inward(state)).split(self.most_subwords, dim=1),
            encoded["attention_mask"].split(self.most_subwords, dim=1),
            strict=True,
        )
        read = [self.pretrained(inputs_embeds=part, attention_mask=mask)[0] for part, mask in parts]
        means = (owned / owned.sum(dim=1, keepdim=True).clamp(min=1)).transpose(1, 2)
        return self.outward(means @ torch.cat(read, dim=1))


class _Meanings(Module):  # type: ignore[misc]
    """Tells each word what a frozen sentence encoder makes of the run of words that it is in."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.encoder = phrase_encoder(name)
        self.inward = nn.Sequential(nn.Dropout(0.1), _two_layers(self.encoder.width))

    def forward(self, texts: Sequence[Sequence[str]], phrases: Any) -> Any:
        return self.inward(self.encoder.of_tokens(texts, phrases.tolist()).to(phrases.device))


class _BiLstm(Module):  # type: ignore[misc]
    """Two one-way layers, so that the backward one starts at the last token and not in padding."""

    def __init__(self) -> None:
        super().__init__()
        self.onward, self.backward = (nn.LSTM(WIDTH, WIDTH // 2, batch_first=True) for _ in "ab")

    def forward(self, state: Any, present: Any) -> Any:
        places = torch.arange(state.shape[1]).to(state.device)
        mirror = (present.sum(dim=1, keepdim=True) - 1 - places).clamp(min=0)[:, :, None]
        with torch.autocast(state.device.type, enabled=False):
            onward = self.onward(state.float())[0]
            backward = self.backward(state.float().gather(1, mirror.expand_as(state)))[0]
        return torch.cat([onward, backward.gather(1, mirror.expand_as(backward))], dim=2)
