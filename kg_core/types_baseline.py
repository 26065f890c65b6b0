"""The baseline for predicting a pair's relation."""

import numpy as np
import torch
from torch import Tensor

from kg_core.arrays import Ints
from kg_core.graph import Graph


class TypesRanker:
    """Scores a relation by the log of its number of training links between entities of the two kinds."""

    def __init__(self, graph: Graph) -> None:
        kinds, count = graph.entities.kind_codes.astype(np.int32), len(graph.entities.kind_names)
        (heads, relations, tails), forward = graph.training.edges.T, len(graph.relations)
        cells = (kinds.take(heads) * count + kinds.take(tails)) * graph.directed_count + relations
        links = np.bincount(cells, minlength=count**2 * graph.directed_count).reshape(count, count, -1)
        links[..., graph.reverse[:forward]] += links[..., :forward].transpose(1, 0, 2).copy()
        self._logs = torch.from_numpy(links).float().log()

    def score_relations(self, evidence: Graph, heads: Ints, tails: Ints) -> Tensor:
        kinds = evidence.entities.kind_codes
        return self._logs[kinds[heads], kinds[tails]]
