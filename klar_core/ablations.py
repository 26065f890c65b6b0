"""KLaR with one part taken away, as in the paper's table 3."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from kg_core.arrays import Floats
from kg_core.graph import Graph
from klar_core.experts import ExpertDecoder, Routing
from klar_core.fusion import Fused, GatedFusion
from klar_core.model import Klar
from klar_core.settings import KlarSettings

Builder = Callable[[Graph, Floats, KlarSettings], Klar]


class SharedDecoder(ExpertDecoder):
    """One dense network in place of the experts: f(h, r, t) = ⟨z_h, (r + MLP([z_h; r])) ⊙ z_t⟩."""

    def __init__(self, *, width: int, relation_count: int) -> None:
        super().__init__(width=width, relation_count=relation_count, experts=width, top_k=1)
        self.own.requires_grad_(False)

    def mixture(self, relations: Tensor, routing: Routing) -> Tensor:
        return self.shared[:, 0].index_select(0, relations) + routing.logits


class OneView(GatedFusion):
    """The gate held wholly on structure, or wholly on text."""

    def __init__(self, *, width: int, text_width: int, structure: bool) -> None:
        super().__init__(width=width, text_width=text_width)
        self._on_structure = structure

    def forward(self, structure: Tensor, text: Tensor) -> Fused:
        kept = self.project_structure(structure) if self._on_structure else self.project_text(text)
        return Fused(kept, torch.full_like(kept, self._on_structure), kept, kept)


def _changed(**changes: Any) -> Builder:
    return lambda graph, text, settings: Klar(graph, text, replace(settings, **changes))


def _without_experts(graph: Graph, text: Floats, settings: KlarSettings) -> Klar:
    model = _changed(load_weight=0, importance_weight=0)(graph, text, settings)
    model.decoder = SharedDecoder(width=settings.width, relation_count=graph.directed_count)
    return model


def _one_view(*, structure: bool) -> Builder:
    def build(graph: Graph, text: Floats, settings: KlarSettings) -> Klar:
        model = _changed(alignment_weight=0)(graph, text, settings)
        model.fusion = OneView(width=settings.width, text_width=model.text.shape[1], structure=structure)
        return model

    return build


ABLATIONS: dict[str, Builder] = {
    "full": Klar,
    **{f"experts-{count}": _changed(experts=count) for count in (1, 2, 4, 8, 16, 32)},
    "no-load-loss": _changed(load_weight=0),
    "no-importance-loss": _changed(importance_weight=0),
    "neither-loss": _changed(load_weight=0, importance_weight=0),
    "no-moe": _without_experts,
    "no-structure": _one_view(structure=False),
    "no-text": _one_view(structure=True),
    "no-alignment": _changed(alignment_weight=0),
}
