"""Directed edges, sorted so that an entity's neighbours under a relation are one slice."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from kg_core.arrays import Bools, Ints, among_sorted, expand


class Adjacency:
    """Distinct (source, directed relation, target) rows in sorted order; a *position* is a row number."""

    def __init__(self, triples: Ints, *, entity_count: int, relation_count: int) -> None:
        self.entity_count = entity_count
        self.relation_count = relation_count
        sources, relations, targets = triples.astype(np.int32, copy=False).T
        # A counting sort by (source, relation), which also merges repeats.
        cells = sparse.csr_array(
            (np.ones(len(triples), dtype=bool), (sources * relation_count + relations, targets)),
            shape=(entity_count * relation_count, entity_count),
        )
        self.targets: Ints = cells.indices
        self.counts = np.diff(cells.indptr).reshape(
            entity_count, relation_count
        )  # [entity, directed relation]

    def with_entity(self, triples: Ints) -> "Adjacency":
        """With one more entity, in the last row, and these distinct rows to and from it."""
        sources, relations, targets = triples[np.lexsort(triples.T[::-1])].T
        larger = Adjacency(
            triples[:0], entity_count=self.entity_count + 1, relation_count=self.relation_count
        )
        larger.counts[:-1] = self.counts
        ends = np.cumsum(larger.counts, dtype=np.int32).reshape(larger.counts.shape)
        larger.targets = np.insert(self.targets, ends[sources, relations], targets)
        np.add.at(larger.counts, (sources, relations), 1)
        return larger

    def __len__(self) -> int:
        return len(self.targets)

    @cached_property
    def starts(self) -> Ints:
        """[entity, directed relation]: the first position."""
        return np.cumsum(self.counts, dtype=np.int32).reshape(self.counts.shape) - self.counts

    @cached_property
    def relations(self) -> Ints:
        """[position]."""
        return np.tile(np.arange(self.relation_count, dtype=np.int16), self.entity_count).repeat(
            self.counts.ravel()
        )

    @cached_property
    def degrees(self) -> Ints:
        return self.counts.sum(axis=1)

    def positions(self, triples: Ints) -> Ints:
        """The position of each of these rows, all of which must be present."""
        return np.searchsorted(self._keys, self._encode(triples))

    def contains(self, triples: Ints) -> Bools:
        return among_sorted(self._encode(triples), self._keys)

    def answers(self, entities: Ints, relations: Ints | int) -> tuple[Ints, Ints]:
        """Every known answer to a batch of queries, as (index of the query, answer)."""
        counts = self.counts[entities, relations]
        rows, offsets = expand(counts)
        return rows, self.targets.take(self.starts[entities, relations].repeat(counts) + offsets)

    def answers_under(self, entities: Ints, relations: Sequence[int]) -> tuple[Ints, Ints, Ints]:
        """As `neighbours`, in these relations only."""
        asked = np.tile(np.array(relations, dtype=int), len(entities))
        rows, targets = self.answers(entities.repeat(len(relations)), asked)
        return rows // len(relations), asked[rows], targets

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

    @cached_property
    def _keys(self) -> Ints:
        groups = np.flatnonzero(self.counts)
        return (groups * self.entity_count).repeat(self.counts.ravel()[groups]) + self.targets

    def _encode(self, triples: Ints) -> Ints:
        sources, relations, targets = triples.T
        keys = sources.astype(np.int64)  # in place from here on: a large graph has tens of millions
        keys *= self.relation_count
        keys += relations
        keys *= self.entity_count
        keys += targets
        return keys
