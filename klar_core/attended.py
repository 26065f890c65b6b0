"""Each entity's most attended neighbours, which a checkpoint keeps in place of the attention layers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kg_core.adjacency import Adjacency
from kg_core.archive import Arrays
from kg_core.arrays import Floats, Ints, expand

KEPT_PER_RELATION = 3


@dataclass(frozen=True, eq=False)
class Attended:
    """Attention sums to one within each relation of an entity, so the best few of each relation are kept."""

    adjacency: Adjacency  # of the training split
    places: Ints  # [kept edge], among the neighbours in its relation: a checkpoint holds no edges
    weights: Floats  # [kept edge], α

    @classmethod
    def strongest(cls, adjacency: Adjacency, weights: Floats) -> "Attended":
        """From α at each of the adjacency's positions."""
        groups, places = expand(adjacency.counts.ravel())
        kept = np.lexsort((-weights, groups))[places < KEPT_PER_RELATION]
        return cls(adjacency, places[kept], weights[kept])

    def of(self, entity: int) -> tuple[Ints, Ints, Floats]:
        """The directed relation, the neighbour and α of each kept edge."""
        adjacency = self.adjacency
        relations = expand(np.minimum(adjacency.counts[entity], KEPT_PER_RELATION))[0]
        kept = self._starts[entity] + np.arange(len(relations))
        neighbours = adjacency.targets[adjacency.starts[entity, relations] + self.places[kept]]
        return relations, neighbours, self.weights[kept].astype(float)

    def to_arrays(self) -> Arrays:
        narrowest = np.min_scalar_type(self.places.max())
        return {"places": self.places.astype(narrowest), "weights": self.weights.astype(np.float16)}

    @cached_property
    def _starts(self) -> Ints:
        kept = np.minimum(self.adjacency.counts, KEPT_PER_RELATION).sum(axis=1)
        return np.cumsum(kept) - kept
