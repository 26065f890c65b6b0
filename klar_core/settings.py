"""KLaR's hyperparameters. docs/method.md says which are the paper's."""

from dataclasses import dataclass
from typing import Literal

from kg_core.vectors import DEFAULT_TEXT_ENCODER


@dataclass(frozen=True, kw_only=True)
class KlarSettings:
    text_encoder: str = DEFAULT_TEXT_ENCODER
    walks: int = 2
    walk_length: int = 2
    text_width: int = 128  # principal components kept of the encoder's output

    width: int = 128
    layers: int = 1
    fan_out: int = 8  # neighbours sampled for each entity and relation in training
    experts: int = 64
    top_k: int = 2

    loss: Literal["cross-entropy", "margin"] = "cross-entropy"
    shared_negatives: int = 1024
    margin: float = 1.0
    margin_negatives: int = 128  # per link: half replace its head and half its tail
    alignment_weight: float = 0.05
    alignment_batch: int = 512
    temperature: float = 0.1
    load_weight: float = 0.01
    importance_weight: float = 0.01
    cubic_weight: float = 0.005

    self_dropout: float = 0.4  # how often an entity must do without its own embedding
    text_dropout: float = 0.2
    dropout: float = 0.1
    embedding_rate: float = 0.06
    learning_rate: float = 0.003
