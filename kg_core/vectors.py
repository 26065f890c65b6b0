"""Storing entity vectors, for any model that has them."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from kg_core.archive import Arrays, with_prefix
from kg_core.arrays import Floats

DEFAULT_TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def quantise(vectors: Tensor) -> Arrays:
    """8 bits with a scale per row, which makes a checkpoint a quarter of the size."""
    rows = vectors.cpu().numpy()
    scales = np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-12) / 127
    return {"vectors": np.rint(rows / scales).astype(np.int8), "scales": scales}


def dequantise(arrays: Arrays, device: torch.device) -> Tensor:
    return torch.from_numpy(arrays["vectors"] * arrays["scales"]).to(device)


def state_arrays(state: Mapping[str, Tensor], prefix: str) -> Arrays:
    """A module's other weights, in 16 bits."""
    return {prefix + name: value.half().cpu().numpy() for name, value in state.items()}


def state_from(arrays: Arrays, prefix: str) -> dict[str, Tensor]:
    return {name: torch.tensor(array) for name, array in with_prefix(arrays, prefix).items()}


def principal_components(text: Floats, count: int) -> Tensor:
    """[entity, at most `count`], scaled to a standard deviation of 1 over all."""
    vectors = torch.tensor(text, dtype=torch.float32)
    centred = vectors - vectors.mean(dim=0)
    components = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -count:]
    return components / components.std().clamp(min=1e-12)
