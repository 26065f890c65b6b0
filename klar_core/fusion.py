"""Gated fusion of the structural and textual views (the paper's section 3.4)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class Fused(NamedTuple):
    """All [entity, width]."""

    vectors: Tensor  # z
    gate: Tensor  # γ, the weight on structure
    structure: Tensor  # φ_s(s)
    text: Tensor  # φ_t(t)


class Projection(nn.Module):
    """A two-layer MLP beside a linear shortcut, which lets few, large steps train the layers below."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.shortcut = nn.Identity() if inputs == width else nn.Linear(inputs, width)
        self.layers = nn.Sequential(nn.Linear(inputs, width // 2), nn.ReLU(), nn.Linear(width // 2, width))

    def forward(self, inputs: Tensor) -> Tensor:
        return self.shortcut(inputs).float() + self.layers(inputs)


class GatedFusion(nn.Module):
    """γ = σ(W_γ [s; t] + b_γ) and z = γ ⊙ φ_s(s) + (1 − γ) ⊙ φ_t(t)."""

    def __init__(self, *, width: int, text_width: int) -> None:
        super().__init__()
        self.project_structure = Projection(width, width)
        self.project_text = Projection(text_width, width)
        self.gate = nn.Linear(width + text_width, width)

    def forward(self, structure: Tensor, text: Tensor) -> Fused:
        gate = self.gate(torch.cat([structure, text], dim=1)).float().sigmoid()
        structure, text = self.project_structure(structure), self.project_text(text)
        return Fused(torch.lerp(text, structure, gate), gate, structure, text)
