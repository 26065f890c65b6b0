"""Pairs a batch's queries with shared negatives of the right kind."""

from dataclasses import dataclass

import numpy as np

from kg_core.arrays import Bools, Ints
from kg_core.graph import Graph


@dataclass(frozen=True)
class Contest:
    """A run of a batch's queries and the negatives that they all face."""

    queries: slice
    negatives: Ints
    known: tuple[Ints, Ints]  # (query within the run, negative) pairs that are training links after all
    pool_size: int  # how many entities the negatives were drawn from


@dataclass(frozen=True)
class Batch:
    """Distinct queries, and the answers that they should rank first."""

    entities: Ints
    relations: Ints
    answers: Ints
    answer_queries: Ints  # the query of each answer
    contests: list[Contest]

    @property
    def wanted(self) -> list[Ints]:
        """The entities whose vectors are needed: the queries', the answers, and each contest's negatives."""
        return [self.entities, self.answers, *(contest.negatives for contest in self.contests)]


def answer_kinds(graph: Graph) -> Bools:
    """[directed relation, kind]: the kinds that answer each relation in the training split."""
    return np.asarray(graph.training.signature.any(axis=1))


class NegativeSampler:
    _QUERIES_PER_CONTEST = 2048  # keeps a block of scores small enough for the processor's cache

    def __init__(self, graph: Graph, *, count: int, filtered: bool = True) -> None:
        """Unless `filtered`, a query's training answers are negatives too, but for those in the batch."""
        self._graph, self._count, self._filtered = graph.training, count, filtered
        kind_sets, self._pool_of = np.unique(answer_kinds(graph), axis=0, return_inverse=True)
        self._pools = [np.flatnonzero(kinds[graph.entities.kind_codes]) for kinds in kind_sets]

    def batch(self, links: Ints, rng: np.random.Generator) -> Batch:
        """Ask each link from both ends."""
        return self.directed_batch(self._graph.both_ways(links), rng)

    def directed_batch(self, edges: Ints, rng: np.random.Generator) -> Batch:
        """Ask each (source, directed relation, answer) from its source."""
        graph, size = self._graph, len(self._graph.entities)
        sources, directed, answers = edges.T
        groups = self._pool_of[directed].astype(np.int64) * graph.directed_count + directed
        keys, answer_queries = np.unique(groups * size + sources, return_inverse=True)
        pools, relations = np.divmod(keys // size, graph.directed_count)
        entities = keys % size
        bounds = np.searchsorted(pools, np.arange(len(self._pools) + 1))
        contests = []
        for pool, first, end in zip(self._pools, bounds, bounds[1:], strict=False):
            for start in range(first, end, self._QUERIES_PER_CONTEST):
                queries = slice(start, min(start + self._QUERIES_PER_CONTEST, end))
                negatives = rng.choice(pool, min(self._count, len(pool)), replace=False)
                column_of = np.full(size, -1, dtype=np.int32)
                column_of[negatives] = np.arange(len(negatives))
                if self._filtered:
                    rows, known = graph.adjacency.answers(entities[queries], relations[queries])
                else:
                    own = (answer_queries >= queries.start) & (answer_queries < queries.stop)
                    rows, known = answer_queries[own] - start, answers[own]
                columns = column_of[known]
                drawn = columns >= 0
                contests.append(Contest(queries, negatives, (rows[drawn], columns[drawn]), len(pool)))
        return Batch(entities, relations, answers, answer_queries, contests)
