"""Directed edges, sorted so that an entity's neighbours under a relation are one slice."""

from functools import cached_property

import numpy as np

from kg_core.arrays import Bools, Ints, among_sorted, expand, sorted_distinct


class Adjacency:
    """Distinct (source, directed relation, target) rows in sorted order; a *position* is a row number."""

    def __init__(self, triples: Ints, *, entity_count: int, relation_count: int) -> None:
        self.entity_count = entity_count
        self.relation_count = relation_count
        self._keys = sorted_distinct(self._encode(triples))
        groups = self._keys // entity_count
        self.targets = (self._keys - groups * entity_count).astype(np.int32)
        self.relations = (groups % relation_count).astype(np.int16)
        counts = np.bincount(groups, minlength=entity_count * relation_count).astype(np.int32)
        # Both are [entity, directed relation].
        self.counts = counts.reshape(entity_count, relation_count)
        self.starts = (np.cumsum(counts, dtype=np.int32) - counts).reshape(self.counts.shape)

    def __len__(self) -> int:
        return len(self.targets)

    @cached_property
    def degrees(self) -> Ints:
        return self.counts.sum(axis=1)

    def positions(self, triples: Ints) -> Ints:
        """The position of each of these rows, all of which must be present."""
        return np.searchsorted(self._keys, self._encode(triples))

    def contains(self, triples: Ints) -> Bools:
        return among_sorted(self._encode(triples), self._keys)

    def answers(self, entities: Ints, relations: Ints) -> tuple[Ints, Ints]:
        """Every known answer to a batch of queries, as (index of the query, answer)."""
        rows, offsets = expand(self.counts[entities, relations])
        return rows, self.targets[self.starts[entities, relations][rows] + offsets]

    def neighbours(self, entities: Ints) -> tuple[Ints, Ints, Ints]:
        """Every edge that leaves these entities, as (index of the entity, relation, target)."""
        rows, offsets = expand(self.degrees[entities])
        positions = self.starts[entities, 0][rows] + offsets
        return rows, self.relations[positions], self.targets[positions]

    def sample(
        self, entities: Ints, relations: Ints, limit: int, rng: np.random.Generator
    ) -> tuple[Ints, Ints]:
        """At most `limit` edges for each query that has any, as (index of the query, position)."""
        counts, starts = self.counts[entities, relations], self.starts[entities, relations]
        # Evenly spaced from a random start: distinct neighbours, each as likely as the next.
        taken = np.minimum(counts, limit)
        rows, slots = expand(taken)
        return rows, starts[rows] + (slots * counts[rows] + rng.integers(counts)[rows]) // taken[rows]

    def _encode(self, triples: Ints) -> Ints:
        sources, relations, targets = triples.T
        return (sources.astype(np.int64) * self.relation_count + relations) * self.entity_count + targets
