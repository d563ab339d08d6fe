"""What a large, frozen image model sees in each label type."""

from typing import Any

import numpy as np
import torch
from transformers import AutoModel

from edge_app.errors import UserError, raising
from edge_app.training.identify.views import Types

_SIDE_PX = 112
_BATCH = 32


def load_teacher(name: str) -> Any:
    """A DINOv2 model, or the image branch of a CLIP model."""
    with raising(UserError, (OSError, ValueError), "The teacher {!r} cannot be loaded: {}", name):
        model = AutoModel.from_pretrained(name).eval()
    if model.config.model_type not in ("dinov2", "clip"):
        raise UserError(f"The teacher {name!r} is a {model.config.model_type}, not DINOv2 or CLIP")
    return getattr(model, "vision_model", model)


def teacher_features(model: Any, types: Types, count: int) -> Any:
    """For the first `count` classes, standardised."""
    features = []
    for start in range(0, count, _BATCH):
        inks = np.stack([types.ink(i, 0) for i in range(start, min(start + _BATCH, count))])
        # Dark print on white, over about the range that both kinds of teacher were trained on.
        pictures = 2 - 4 * torch.from_numpy(inks)[:, None] / 255
        small = torch.nn.functional.interpolate(pictures, _SIDE_PX, mode="area")
        with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
            answer = model(small.expand(-1, 3, -1, -1), interpolate_pos_encoding=True)
        features.append(answer.pooler_output.float())
    # All labels look much alike to it; what is to be learned is how they differ.
    every = torch.cat(features)
    return (every - every.mean(dim=0)) / (every.std(dim=0) + 1e-6)
