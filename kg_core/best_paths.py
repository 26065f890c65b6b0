"""The heaviest path from one source to each of many targets, without listing the others."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kg_core.arrays import Floats, Ints
from kg_core.graph import Graph
from kg_core.metapaths import DAMPING, LIKENESS_POWER, Damping, Metapath, step_weights
from kg_core.paths import Path


class _Walks(NamedTuple):
    entities: Ints  # [walk, step + 1]
    relations: Ints  # [walk, step]
    weights: Floats

    def take(self, rows: Ints) -> "_Walks":
        return _Walks(self.entities[rows], self.relations[rows], self.weights[rows])


def best_along(graph: Graph, source: int, targets: Ints, metapath: Metapath) -> dict[int, Path]:
    """The path that adds most to the metapath's count, for each of the distinct targets that has one."""
    steps = list(zip(metapath.relations, metapath.dampings, strict=True))
    return _heaviest(graph, source, targets, steps, look_alike=metapath.look_alike)


def best_of_shortest(graph: Graph, source: int, targets: Ints) -> dict[int, Path]:
    """Over any relations: the heaviest path of two steps, or failing that of three, or else a direct link."""
    found: dict[int, Path] = {}
    for length in (2, 3, 1):
        if len(left := targets[~np.isin(targets, list(found))]):
            found |= _heaviest(graph, source, left, [(None, DAMPING)] * length)
    return found


def _heaviest(
    graph: Graph,
    source: int,
    targets: Ints,
    steps: Sequence[tuple[int | None, Damping]],
    *,
    look_alike: bool = False,
) -> dict[int, Path]:
    size = len(graph.entities)
    *outward, (last, last_damping) = steps
    which, back, before = _edges(graph, targets, None if last is None else int(graph.reverse[last]))
    walks = _Walks(np.array([[source]]), np.empty((1, 0), dtype=int), np.ones(1, dtype=np.float32))
    for number, (relation, damping) in enumerate(outward, start=1):
        rows, relations, reached = _edges(graph, walks.entities[:, -1], relation)
        useful = (reached != source) & (reached != walks.entities[rows, -1])
        if number == len(outward):
            useful &= np.isin(reached, before, kind="table")
        walks, relations, reached = walks.take(rows[useful]), relations[useful], reached[useful]
        walks = _Walks(
            np.column_stack([walks.entities, reached]),
            np.column_stack([walks.relations, relations]),
            walks.weights * step_weights(graph, walks.entities[:, -1], relations, reached, damping),
        )
    if not len(walks.weights):
        return {}
    ends, weights = walks.entities[:, -1], walks.weights.astype(float)
    if look_alike:
        weights *= np.bincount(ends, weights)[ends] ** (LIKENESS_POWER - 1)
    arrivals = _winners(ends, weights, size)
    chosen = arrivals[before]
    if len(outward) == 2:
        # Where the best way to an entity runs through the target, the best by another way stands in.
        through = walks.entities[:, 1]
        others = _winners(ends, weights * (through != through[arrivals[ends]]), size)
        chosen = np.where(through[chosen] == targets[which], others[before], chosen)
    usable = (chosen >= 0) & (before != targets[which]) & (targets[which] != source)
    which, lasts, before, chosen = which[usable], graph.reverse[back[usable]], before[usable], chosen[usable]
    totals = weights[chosen] * step_weights(graph, before, lasts, targets[which], last_damping)
    best = _winners(which, totals, len(targets))
    best = best[best >= 0]
    entities = np.column_stack([walks.entities[chosen[best]], targets[which[best]]]).tolist()
    taken = np.column_stack([walks.relations[chosen[best]], lasts[best]]).tolist()
    return {own[-1]: Path(tuple(own), tuple(by)) for own, by in zip(entities, taken, strict=True)}


def _edges(graph: Graph, entities: Ints, relation: int | None) -> tuple[Ints, Ints, Ints]:
    """As (index of the entity, relation, target), in one relation or in all."""
    adjacency = graph.adjacency
    return (
        adjacency.neighbours(entities) if relation is None else adjacency.answers_under(entities, [relation])
    )


def _winners(groups: Ints, weights: Floats, count: int) -> Ints:
    """The first row with each group's greatest weight, or −1 where none is positive."""
    greatest, winners = np.zeros(count), np.full(count, -1)
    np.maximum.at(greatest, groups, weights)
    rows = np.flatnonzero((weights == greatest[groups]) & (weights > 0))[::-1]
    winners[groups[rows]] = rows
    return winners
