"""Copies of a graph with a few edges more or fewer. Every entity keeps its row, so a model still fits."""

from dataclasses import replace

import numpy as np

from kg_core.arrays import Ints
from kg_core.graph import Entities, Graph, Part

NEW_ID = "~described"  # sorts after the ids that sources use


def without_pairs(graph: Graph, pairs: Ints) -> Graph:
    """With no edge of any relation, direction or part of the split between these [pair, 2]."""
    size = len(graph.entities)
    firsts, seconds = np.concatenate([pairs, pairs[:, ::-1]]).astype(np.int64).T
    kept = ~np.isin(graph.edges[:, 0].astype(np.int64) * size + graph.edges[:, 2], firsts * size + seconds)
    return replace(graph, edges=graph.edges[kept], parts=graph.parts[kept])


def with_entity(graph: Graph, name: str, kind: str, relations: Ints, neighbours: Ints) -> Graph:
    """With one more entity, in the last row, linked to each neighbour by a directed relation."""
    old, count = graph.entities, len(graph.relations)
    entities = Entities(
        ids=[*old.ids, NEW_ID],
        names=[*old.names, name],
        kinds=[*old.kinds, kind],
        synonyms=[*old.synonyms, []],
        aliases=[*old.aliases, []],
        notes=[*old.notes, ""],
    )
    outward = np.column_stack([np.full(len(neighbours), len(old)), relations, neighbours])
    edges = graph.one_way(outward, relations >= count).astype(graph.edges.dtype)
    parts = np.full(len(edges), Part.TRAIN, dtype=graph.parts.dtype)
    return replace(graph, entities=entities, edges=np.r_[graph.edges, edges], parts=np.r_[graph.parts, parts])
