"""Chooses a relation's metapaths from its training links, in a time that does not grow with the graph."""

import numpy as np
from scipy import sparse

from kg_core.arrays import Floats, Ints
from kg_core.graph import Graph
from kg_core.metapaths import Metapath, step_weights

_DECOYS = 4
_FIRST_STEPS, _SECOND_STEPS = 16, 24  # followed for each entity and relation
_LOOK_ALIKES = 8


def mine_metapaths(
    graph: Graph, links: Ints, *, limit: int, rng: np.random.Generator
) -> list[tuple[int, ...]]:
    """The sequences that join these links' ends more strongly than they join a head to other links' tails.

    Frequency alone would choose those that run through hubs and join everything. Best first.
    """
    found = [
        _strengths(graph, head, np.append(tail, rng.choice(links[:, 2], _DECOYS)), rng)
        for head, _, tail in links
    ]
    keys, ends, strengths = (np.concatenate(column) for column in zip(*found, strict=True))
    keys, columns = np.unique(keys, return_inverse=True)
    means = np.bincount(columns, strengths) / (len(links) * (1 + _DECOYS))
    evidence = np.log1p(strengths / means[columns])
    gains = np.bincount(columns, np.where(ends == 0, evidence, -evidence / _DECOYS))
    size = graph.directed_count
    digits = np.column_stack(np.unravel_index(keys, (size + 1, size + 1, size))) - [1, 1, 0]
    ranked = (
        tuple(step for step in row if step >= 0) for row in digits[np.argsort(-gains, kind="stable")].tolist()
    )
    # A link is not evidence for itself.
    return [relations for relations in ranked if relations != (links[0, 1],)][:limit]


def metapaths_for(graph: Graph, relation: int, mined: list[tuple[int, ...]]) -> list[Metapath]:
    """The mined sequences read in the direction of `relation`, with the look-alike form of the first few."""
    if relation >= len(graph.relations):
        mined = [tuple(graph.reverse[list(relations[::-1])].tolist()) for relations in mined]
    reached = np.asarray(graph.signature.any(axis=1))
    askers, answers = reached[graph.reverse[relation]], reached[relation]
    # Were a candidate among the shared features, its own link would make the likeness that scores it.
    look_alikes = [
        Metapath(steps, look_alike=True)
        for steps in mined
        if len(steps) == 3 and (reached[steps[1]] & askers).any() and not (reached[steps[0]] & answers).any()
    ]
    return [Metapath(relations) for relations in sorted(mined)] + sorted(look_alikes[:_LOOK_ALIKES])


def _strengths(graph: Graph, source: int, ends: Ints, rng: np.random.Generator) -> tuple[Ints, Ints, Floats]:
    """Estimated path counts as (metapath's key, index of the end, count), by meeting in the middle."""
    size, entity_count = graph.directed_count, len(graph.entities)
    _, firsts, nearer, first_weights = _sample_steps(graph, np.array([source]), _FIRST_STEPS, rng)
    origins, seconds, further, weights = _sample_steps(graph, nearer, _SECOND_STEPS, rng)
    fresh = (further != source) & ~np.isin(nearer, ends)[origins]
    # Prefixes of two steps, one step and none, with 0 for a step that is not taken.
    prefixes = np.concatenate([((firsts[origins] + 1) * (size + 1) + seconds + 1)[fresh], firsts + 1, [0]])
    prefixes, rows = np.unique(prefixes, return_inverse=True)
    arrivals = np.concatenate([further[fresh], nearer, [source]])
    masses = np.concatenate([(first_weights[origins] * weights)[fresh], first_weights, [1]])
    outward = sparse.csr_array((masses, (rows, arrivals)), shape=(len(prefixes), entity_count))

    which, back, before = graph.adjacency.neighbours(ends)
    last_weights = step_weights(graph, ends[which], back, before) * (before != ends[which])
    inward = sparse.csr_array(
        (last_weights, (before, which * size + graph.reverse[back])), shape=(entity_count, len(ends) * size)
    )
    met = (outward @ inward).tocoo()
    return prefixes[met.row] * size + met.col % size, met.col // size, met.data


def _sample_steps(
    graph: Graph, entities: Ints, limit: int, rng: np.random.Generator
) -> tuple[Ints, Ints, Ints, Floats]:
    """As (index of the entity, relation, target, weight), the weight making up for the steps passed over."""
    adjacency = graph.adjacency
    rows, relations = np.nonzero(adjacency.counts[entities])
    groups, positions = adjacency.sample(entities[rows], relations, limit, rng)
    onward = adjacency.targets[positions] != entities[rows[groups]]
    rows, relations, targets = (
        rows[groups[onward]],
        relations[groups[onward]],
        adjacency.targets[positions[onward]],
    )
    stands_for = np.maximum(adjacency.counts[entities[rows], relations] / limit, 1)
    return rows, relations, targets, step_weights(graph, entities[rows], relations, targets) * stands_for
