"""A split that keeps whole entities out of training."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kg_core.arrays import Bools, Ints, expand
from kg_core.graph import Graph, Part


@dataclass(frozen=True)
class UnseenSplit:
    unseen: Bools  # [entity]
    without: Graph  # to train on: it has no edge of an unseen entity
    with_context: Graph  # to rank with: their context is in its training part, the rest in its test part
    asked: Ints  # the rest, as (unseen entity, directed relation, answer)


def hold_out_entities(
    graph: Graph, kinds: Sequence[str], *, share: float, rng: np.random.Generator
) -> UnseenSplit:
    """Half of each one's neighbours, rounded up, are its context. An edge between two of them is unused."""
    eligible = graph.entities.of_kind(*kinds) & (graph.adjacency.degrees > 1)
    unseen = eligible & (rng.random(len(eligible)) < share)
    at_head, at_tail = unseen[graph.edges[:, 0]], unseen[graph.edges[:, 2]]
    touching, single = at_head | at_tail, np.flatnonzero(at_head != at_tail)
    outward = graph.one_way(graph.edges[single], at_tail[single])
    # By neighbour, not by edge, so that no context edge joins a pair that is asked about.
    pairs, pair_of = np.unique(outward[:, ::2], axis=0, return_inverse=True)
    counts = np.bincount(pairs[:, 0])
    owners, places = expand(counts)
    given = np.empty(len(pairs), dtype=bool)
    given[np.lexsort((rng.random(len(pairs)), owners))] = places < counts[owners] / 2
    parts = np.where(touching, Part.TEST, graph.parts).astype(graph.parts.dtype)
    parts[single[given[pair_of]]] = Part.TRAIN
    return UnseenSplit(
        unseen=unseen,
        without=graph.keeping(~touching),
        with_context=replace(graph, parts=parts),
        asked=outward[~given[pair_of]],
    )
