"""Storing and scoring entity vectors, for any model that has them."""

import numpy as np
import torch
from torch import Tensor

from kg_core.archive import Arrays
from kg_core.graph import Graph
from kg_core.negatives import answer_kinds


def quantise(vectors: Tensor) -> Arrays:
    """8 bits with a scale per row, which makes a checkpoint a quarter of the size."""
    rows = vectors.cpu().numpy()
    scales = np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-12) / 127
    return {"vectors": np.rint(rows / scales).astype(np.int8), "scales": scales}


def dequantise(arrays: Arrays, device: torch.device) -> Tensor:
    return torch.from_numpy(arrays["vectors"] * arrays["scales"]).to(device)


def kind_penalty(graph: Graph, device: torch.device) -> Tensor:
    """[directed relation, entity]: minus infinity for kinds that never answered it in training."""
    penalty = np.where(answer_kinds(graph), np.float32(0), np.float32(-np.inf))
    return torch.from_numpy(penalty.take(graph.entities.kind_codes, axis=1)).to(device)
