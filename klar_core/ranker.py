"""A trained KLaR, reduced to what answering and explaining a query needs."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from kg_core.answer_scorer import AnswerScorer
from kg_core.archive import Arrays
from kg_core.arrays import Floats, Ints
from kg_core.device import as_index
from kg_core.graph import Graph
from kg_core.vectors import dequantise, quantise, state_arrays, state_from
from klar_core.experts import ExpertDecoder, Routing

_DECODER = "decoder."


@dataclass(frozen=True, eq=False)
class KlarRanker:
    answers: AnswerScorer  # with the fused vectors z
    gates: Floats  # [entity], the mean of the gate γ
    decoder: ExpertDecoder

    @property
    def vectors(self) -> Tensor:
        return self.answers.vectors

    @torch.no_grad()
    def score(self, evidence: Graph, entities: Ints, relations: Ints) -> Tensor:
        return self.score_routed(entities, relations, self.route(entities, relations))

    @torch.no_grad()
    def route(self, entities: Ints, relations: Ints) -> Routing:
        return self.decoder.route(*self._inputs(entities, relations))

    @torch.no_grad()
    def score_routed(self, entities: Ints, relations: Ints, routing: Routing) -> Tensor:
        """[query, entity], by whichever experts `routing` names."""
        heads, directed = self._inputs(entities, relations)
        return self.answers.scores(heads * self.decoder.mixture(directed, routing), relations)

    @torch.no_grad()
    def expert_shares(self, entities: Ints, relations: Ints, candidate: int) -> tuple[Routing, Tensor]:
        """The routing, and π_k E_k for each chosen expert: [query, K], whose rows add up to the scores."""
        (heads, directed), routing = self._inputs(entities, relations), self.route(entities, relations)
        products = (heads * self.vectors[candidate])[:, None] * self.decoder.expert_vectors(directed, routing)
        return routing, routing.weights * products.sum(dim=2)

    def _inputs(self, entities: Ints, relations: Ints) -> tuple[Tensor, Tensor]:
        device = self.vectors.device
        return self.vectors[as_index(entities, device)], as_index(relations, device)

    def to_arrays(self) -> Arrays:
        decoder = state_arrays(self.decoder.state_dict(), _DECODER)
        return {**quantise(self.vectors), "gates": self.gates.astype(np.float16), **decoder}

    @classmethod
    def from_arrays(cls, arrays: Arrays, graph: Graph, *, top_k: int, device: torch.device) -> "KlarRanker":
        state = state_from(arrays, _DECODER)
        relation_count, experts, width = state["own"].shape
        decoder = ExpertDecoder(width=width, relation_count=relation_count, experts=experts, top_k=top_k)
        decoder.load_state_dict(state)
        return cls(AnswerScorer(graph, dequantise(arrays, device)), arrays["gates"], decoder.to(device))
