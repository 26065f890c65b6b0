"""A trained KLaR, reduced to what answering and explaining a query needs."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from kg_core.archive import Arrays
from kg_core.arrays import Floats, Ints
from kg_core.device import as_index
from kg_core.graph import Graph
from kg_core.negatives import answer_kinds
from klar_core.experts import ExpertDecoder, Routing

_DECODER = "decoder."


@dataclass(frozen=True, eq=False)
class KlarRanker:
    vectors: Tensor  # [entity, width], the fused vectors z
    gates: Floats  # [entity], the mean of the gate γ
    decoder: ExpertDecoder
    # [directed relation, entity]: minus infinity for kinds that never answered it, and so were never trained.
    kind_penalty: Tensor

    @torch.no_grad()
    def score(self, evidence: Graph, entities: Ints, relations: Ints) -> Tensor:
        heads, directed, routing = self._route(entities, relations)
        queries = heads * self.decoder.mixture(directed, routing)
        return self.kind_penalty.index_select(0, directed).addmm_(queries, self.vectors.T)

    @torch.no_grad()
    def expert_shares(self, entities: Ints, relations: Ints, candidate: int) -> tuple[Routing, Tensor]:
        """The routing, and π_k E_k for each chosen expert: [query, K], whose rows add up to the scores."""
        heads, directed, routing = self._route(entities, relations)
        products = (heads * self.vectors[candidate])[:, None] * self.decoder.expert_vectors(directed, routing)
        return routing, routing.weights * products.sum(dim=2)

    def _route(self, entities: Ints, relations: Ints) -> tuple[Tensor, Tensor, Routing]:
        device = self.vectors.device
        heads, directed = self.vectors[as_index(entities, device)], as_index(relations, device)
        return heads, directed, self.decoder.route(heads, directed)

    def to_arrays(self) -> Arrays:
        """The vectors go to 8 bits with a scale per row, which makes a checkpoint a quarter of the size."""
        vectors = self.vectors.cpu().numpy()
        scales = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12) / 127
        decoder = {
            _DECODER + name: value.half().cpu().numpy() for name, value in self.decoder.state_dict().items()
        }
        quantised = np.rint(vectors / scales).astype(np.int8)
        return {"vectors": quantised, "scales": scales, "gates": self.gates.astype(np.float16), **decoder}

    @classmethod
    def from_arrays(cls, arrays: Arrays, graph: Graph, *, top_k: int, device: torch.device) -> "KlarRanker":
        state = {
            name.removeprefix(_DECODER): torch.tensor(array)
            for name, array in arrays.items()
            if name.startswith(_DECODER)
        }
        relation_count, experts, width = state["own"].shape
        decoder = ExpertDecoder(width=width, relation_count=relation_count, experts=experts, top_k=top_k)
        decoder.load_state_dict(state)
        vectors = torch.from_numpy(arrays["vectors"] * arrays["scales"]).to(device)
        return cls(vectors, arrays["gates"], decoder.to(device), kind_penalty(graph, device))


def kind_penalty(graph: Graph, device: torch.device) -> Tensor:
    penalty = np.where(answer_kinds(graph), np.float32(0), np.float32(-np.inf))
    return torch.from_numpy(penalty.take(graph.entities.kind_codes, axis=1)).to(device)
