"""The popularity baseline."""

import torch
from torch import Tensor

from kg_core.arrays import Ints
from kg_core.graph import Graph


class DegreeRanker:
    """Scores a candidate by how many training edges it has in the relation and direction asked."""

    def score(self, evidence: Graph, entities: Ints, relations: Ints) -> Tensor:
        counts = evidence.training.adjacency.counts
        return torch.from_numpy(counts.T[evidence.reverse[relations]]).float()
