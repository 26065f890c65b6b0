"""The popularity baseline."""

import torch
from torch import Tensor

from kg_core.arrays import Ints
from kg_core.graph import Graph


class DegreeRanker:
    """Scores a candidate by how many edges it has in the relation and direction asked, whoever asks."""

    def score(self, evidence: Graph, entities: Ints, relations: Ints) -> Tensor:
        counts = torch.from_numpy(evidence.adjacency.counts).T
        return counts[torch.from_numpy(evidence.reverse[relations])].float()
