"""The last step of every model that has a vector for each entity."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from kg_core.arrays import Ints
from kg_core.device import as_index
from kg_core.graph import Graph
from kg_core.negatives import answer_kinds


class AnswerScorer:
    """Scores by dot product, and rules out the kinds that never answered a relation in training."""

    def __init__(self, graph: Graph, vectors: Tensor) -> None:
        self.vectors = vectors  # [entity, width]
        possible = answer_kinds(graph).take(graph.entities.kind_codes, axis=1)
        penalty = np.where(possible, np.float32(0), np.float32(-np.inf))
        self._penalty = torch.from_numpy(penalty).to(vectors.device)
        # Ids of one kind tend to sort together, so most of the product can be skipped.
        self._firsts, self._ends = possible.argmax(axis=1), len(vectors) - possible[:, ::-1].argmax(axis=1)

    def scores(self, queries: Tensor, relations: Ints) -> Tensor:
        """[query, entity]. Always in 32 bits, since 16 would tie candidates that are not equal."""
        scores = self._penalty.index_select(0, as_index(relations, queries.device))
        changes = np.flatnonzero(np.diff(relations, prepend=-1, append=-1)).tolist()
        for start, stop in pairwise(changes):
            span = slice(self._firsts[relations[start]], self._ends[relations[start]])
            scores[start:stop, span].addmm_(queries[start:stop].float(), self.vectors[span].T)
        return scores
