"""The textual view: random walks from an entity, put into sentences (the paper's section 3.2)."""

import numpy as np

from kg_core.arrays import Ints, keyed_uniform
from kg_core.graph import Graph
from kg_core.paths import Path


def sample_walks(graph: Graph, entities: Ints, *, count: int, length: int, seed: int) -> list[list[Path]]:
    """Up to `count` distinct walks of up to `length` steps from each entity, over training edges only.

    A step draws a relation and then a neighbour, so that rare relations are heard. A walk ends where it
    would revisit an entity. An entity's walks do not depend on which others are asked for.
    """
    adjacency = graph.training.adjacency
    keys = (entities[:, None] * count + np.arange(count)).ravel()
    visited = np.repeat(entities, count)[:, None].repeat(length + 1, axis=1)
    relations = np.zeros((len(keys), length), dtype=int)
    steps = np.zeros(len(keys), dtype=int)
    going = np.flatnonzero(adjacency.degrees[visited[:, 0]] > 0)
    for step in range(length):
        here = visited[going, step]
        offered = np.cumsum(adjacency.counts[here] > 0, axis=1)
        pick = keyed_uniform(keys[going], seed, step, 0) * offered[:, -1]
        relation = (offered > pick[:, None]).argmax(axis=1)
        offset = keyed_uniform(keys[going], seed, step, 1) * adjacency.counts[here, relation]
        there = adjacency.targets[adjacency.starts[here, relation] + offset.astype(int)]
        fresh = (visited[going, : step + 1] != there[:, None]).all(axis=1)
        going = going[fresh]
        visited[going, step + 1], relations[going, step] = there[fresh], relation[fresh]
        steps[going] += 1
    walks = [
        Path(tuple(nodes[: taken + 1]), tuple(links[:taken]))
        for nodes, links, taken in zip(visited.tolist(), relations.tolist(), steps.tolist(), strict=True)
    ]
    return [list(dict.fromkeys(walks[start : start + count])) for start in range(0, len(walks), count)]


def walk_sentences(graph: Graph, entities: Ints, *, count: int, length: int, seed: int) -> list[list[str]]:
    """The sentences that stand for each entity."""
    walks = sample_walks(graph, entities, count=count, length=length, seed=seed)
    return [[walk.sentence(graph) for walk in own] for own in walks]
