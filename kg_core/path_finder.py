"""Finds the most specific short paths between two entities."""

from collections.abc import Sequence

import numpy as np

from kg_core.arrays import Floats, Ints, descending_order, expand
from kg_core.graph import Graph
from kg_core.metapaths import step_weights
from kg_core.paths import Path

_MAX_TWO_STEP_WALKS = 2_000_000


class PathFinder:
    """Paths of two and three steps from one source, which never revisit an entity."""

    def __init__(self, graph: Graph, source: int) -> None:
        self._graph, self._source = graph, source
        _, relations, nearer, weights = self._steps(np.array([source]))
        # From a hub, follow only the most specific first steps.
        order = np.argsort(-weights, kind="stable")
        order = order[np.cumsum(graph.adjacency.degrees[nearer[order]]) <= _MAX_TWO_STEP_WALKS]
        self._first_relations, self._nearer = relations[order], nearer[order]
        self._firsts, self._second_relations, self._further, second_weights = self._steps(self._nearer)
        self._weights = weights[order][self._firsts] * second_weights

    def paths_to(
        self, target: int, *, limit: int, through: int | None = None, besides: Sequence[Sequence[int]] = ()
    ) -> list[Path]:
        """The heaviest path of each sequence of relations, then the next heaviest of each, and so on.

        `besides` are sequences of relations to leave out.
        """
        graph = self._graph
        _, back_relations, before, back_weights = self._steps(np.array([target]))
        # A two-step path ends in a step that goes nowhere, so that both lengths are handled as one.
        last_relations = np.append(graph.reverse[back_relations], -1)
        before, last_weights = np.append(before, target), np.append(back_weights, 1.0)
        by_entity = np.argsort(before, kind="stable")
        counts = np.bincount(before, minlength=len(graph.entities))
        meeting = np.flatnonzero(counts.astype(bool)[self._further])
        meeting = meeting[self._nearer[self._firsts[meeting]] != target]
        if through is not None:
            passed = (self._nearer[self._firsts[meeting]] == through) | (self._further[meeting] == through)
            meeting = meeting[passed]
        rows, offsets = expand(counts[self._further[meeting]])
        seconds = meeting[rows]
        lasts = by_entity[(np.cumsum(counts) - counts)[self._further[seconds]] + offsets]
        firsts = self._firsts[seconds]

        relations = np.column_stack(
            [self._first_relations[firsts], self._second_relations[seconds], last_relations[lasts]]
        )
        digits = (graph.directed_count + 1) ** np.arange(3)[::-1]
        forms = relations @ digits
        wanted = np.flatnonzero(~np.isin(forms, [digits @ [*own, -1, -1][:3] for own in besides]))
        weights = self._weights[seconds[wanted]] * last_weights[lasts[wanted]]
        heaviest = wanted[descending_order(weights)[: 200 * limit]]
        metapaths = np.unique(forms[heaviest], return_inverse=True)[1]
        turns = np.empty(len(heaviest), dtype=int)
        turns[np.argsort(metapaths, kind="stable")] = expand(np.bincount(metapaths))[1]
        paths = []
        for row in heaviest[np.argsort(turns, kind="stable")[:limit]]:
            taken = relations[row][relations[row] >= 0].tolist()
            entities = [
                self._source,
                int(self._nearer[firsts[row]]),
                int(self._further[seconds[row]]),
                target,
            ]
            paths.append(Path(tuple(entities[: len(taken) + 1]), tuple(taken)))
        return paths

    def _steps(self, entities: Ints) -> tuple[Ints, Ints, Ints, Floats]:
        """As `Adjacency.neighbours`, with weights, and without self-loops or steps back to the source."""
        rows, relations, targets = self._graph.adjacency.neighbours(entities)
        onward = (targets != entities[rows]) & (targets != self._source)
        rows, relations, targets = rows[onward], relations[onward], targets[onward]
        return rows, relations, targets, step_weights(self._graph, entities[rows], relations, targets)
