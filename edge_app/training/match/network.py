"""`catalog.alignment.Alignment` in torch. A test holds the two to the same scores."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edge_app.catalog.alignment import (
    BUCKETS,
    LAYOUT_FEATURES,
    SPANS_KEPT,
    Alignment,
    buckets_of,
    layout_of,
)
from edge_app.catalog.search import Candidates

DIMENSIONS = 96
_FIRST_WEIGHTS = (10.0, 3.0)


class Network(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, columns: Sequence[str]) -> None:
        super().__init__()
        self.columns = list(columns)
        # A trigram that training never sees keeps its random vector, and still matches itself.
        self.vectors = nn.EmbeddingBag(BUCKETS, DIMENSIONS, mode="sum", sparse=True)
        nn.init.normal_(self.vectors.weight, std=DIMENSIONS**-0.5)
        self.span_layer = nn.Parameter(torch.eye(DIMENSIONS))
        self.attribute_layer = nn.Parameter(torch.eye(DIMENSIONS))
        self.span_attention = nn.Parameter(torch.zeros(len(columns), DIMENSIONS + LAYOUT_FEATURES))
        self.column_logits = nn.Parameter(torch.zeros(len(columns)))
        self.log_weights = nn.Parameter(torch.tensor(_FIRST_WEIGHTS).log())

    def encode(self, texts: Sequence[str]) -> torch.Tensor:
        encoded: torch.Tensor = self.vectors(*map(torch.from_numpy, buckets_of(texts)))
        return encoded

    def place(self, found: Candidates) -> tuple[torch.Tensor, torch.Tensor]:
        """Columns by spans by rows of similarities, and columns by spans of attention logits."""
        spans = functional.normalize(self.encode(list(found.spans)) @ self.span_layer)
        values = [text for column in self.columns for text in found.texts[column]]
        attributes = functional.normalize(self.encode(values) @ self.attribute_layer)
        by_column = attributes.reshape(len(self.columns), -1, DIMENSIONS)
        seen = torch.hstack([spans, torch.from_numpy(layout_of(found.spans))])
        return torch.einsum("sd,crd->csr", spans, by_column), self.span_attention @ seen.T

    def vote(
        self, similarities: torch.Tensor, logits: torch.Tensor, evidence: torch.Tensor
    ) -> torch.Tensor:
        weights, attention = self.log_weights.exp(), functional.logsigmoid(logits)
        # Spans are pruned only once the attention has been learned.
        if not self.training and attention.shape[1] > SPANS_KEPT:
            least = attention.topk(SPANS_KEPT).values[:, -1:]
            attention = attention.masked_fill(attention < least, -torch.inf)
        votes = (weights[0] * similarities + attention[..., None]).logsumexp(dim=1)
        return self.column_logits.softmax(0) @ (votes + weights[1] * evidence)

    def exported(self) -> Alignment:
        def array(tensor: torch.Tensor) -> np.typing.NDArray[np.float32]:
            return np.array(tensor.detach().numpy())

        return Alignment(
            vectors=array(self.vectors.weight),
            span_layer=array(self.span_layer),
            attribute_layer=array(self.attribute_layer),
            columns=np.array(self.columns),
            span_attention=array(self.span_attention),
            column_attention=array(self.column_logits.softmax(0)),
            weights=array(self.log_weights.exp()),
            top_1=np.zeros(2),
        )
