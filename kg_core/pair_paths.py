"""Every path of one metapath between two entities, with its part of the metapath's count."""

from collections.abc import Sequence

import numpy as np

from kg_core.arrays import Floats, Ints
from kg_core.graph import Graph
from kg_core.metapaths import LIKENESS_POWER, Metapath, step_weights


def paths_along(graph: Graph, source: int, target: int, metapath: Metapath) -> tuple[Ints, Floats]:
    """The entities, as [path, step + 1], and weights that add up to the count."""
    relations, back = metapath.relations, graph.reverse[list(metapath.relations[::-1])].tolist()
    # A hub at one end is best reached from the other.
    if _fan_out(graph, source, relations) <= _fan_out(graph, target, back):
        walks = _walks(graph, source, target, relations)
    else:
        walks = _walks(graph, target, source, back)[:, ::-1]
    ordered = np.sort(walks, axis=1)
    revisits = (ordered[:, 1:] == ordered[:, :-1]).any(axis=1)
    steps = [
        step_weights(graph, walks[:, at], np.full(len(walks), relation), walks[:, at + 1], damping)
        for at, (relation, damping) in enumerate(zip(relations, metapath.dampings, strict=True))
    ]
    weights = np.prod(steps, axis=0, dtype=float)
    if metapath.look_alike:
        # A way to the look-alike counts towards its likeness even if it runs through the target.
        sound = (np.diff(walks, axis=1) != 0).all(axis=1) & (walks[:, 2] != source)
        likeness = np.bincount(walks[:, 2], steps[0] * steps[1] * sound)[walks[:, 2]]
        weights *= likeness ** (LIKENESS_POWER - 1)
    return walks[~revisits], weights[~revisits]


def _fan_out(graph: Graph, start: int, relations: Sequence[int]) -> int:
    nearer = graph.adjacency.answers(np.array([start]), relations[0])[1]
    return int(graph.adjacency.counts[nearer, relations[1]].sum()) if len(relations) == 3 else len(nearer)


def _walks(graph: Graph, start: int, end: int, relations: Sequence[int]) -> Ints:
    *outward, last = relations
    walks = np.array([[start]])
    for relation in outward:
        rows, reached = graph.adjacency.answers(walks[:, -1], relation)
        walks = np.column_stack([walks[rows], reached])
    walks = walks[
        np.isin(walks[:, -1], graph.adjacency.answers(np.array([end]), int(graph.reverse[last]))[1])
    ]
    return np.column_stack([walks, np.full(len(walks), end)])
