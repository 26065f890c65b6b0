"""The baseline for predicting a pair's relation."""

import numpy as np
import torch
from torch import Tensor

from kg_core.arrays import Ints
from kg_core.graph import Graph


class TypesRanker:
    """Scores a relation by the log of its number of training links between entities of the two kinds."""

    def __init__(self, graph: Graph) -> None:
        kinds, count = graph.entities.kind_codes, len(graph.entities.kind_names)
        sources, relations, targets = graph.both_ways(graph.training.edges).T
        shape = (count, count, graph.directed_count)
        cells = np.ravel_multi_index((kinds[sources], kinds[targets], relations), shape)
        self._logs = torch.from_numpy(np.bincount(cells, minlength=np.prod(shape))).float().log().view(shape)

    def score_relations(self, evidence: Graph, heads: Ints, tails: Ints) -> Tensor:
        kinds = evidence.entities.kind_codes
        return self._logs[kinds[heads], kinds[tails]]
