"""Copies of a graph with a few edges more or fewer. Every entity keeps its row, so a model still fits."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from kg_core.adjacency import Adjacency
from kg_core.arrays import Bools, Ints
from kg_core.edge_keys import pair_keys
from kg_core.graph import Entities, Graph, Part

NEW_ID = "~described"  # sorts after the ids that sources use


def without_pairs(graph: Graph, pairs: Ints) -> Graph:
    """With no edge of any relation, direction or part of the split between these [pair, 2]."""
    linked, hidden = (pair_keys(own[:, 0], own[:, -1], len(graph.entities)) for own in (graph.edges, pairs))
    return graph.keeping(~np.isin(linked, hidden))


def with_entity(graph: Graph, name: str, kind: str, relations: Ints, neighbours: Ints) -> Graph:
    """With one more entity, in the last row, linked to each neighbour by a directed relation."""
    old = graph.entities
    entities = Entities(
        ids=[*old.ids, NEW_ID],
        names=[*old.names, name],
        kinds=[*old.kinds, kind],
        synonyms=[*old.synonyms, []],
        aliases=[*old.aliases, []],
        notes=[*old.notes, ""],
    )
    outward = np.column_stack([np.full(len(neighbours), len(old)), relations, neighbours])
    return _extend(graph, entities, graph.one_way(outward, relations >= len(graph.relations)))


def _extend(graph: Graph, entities: Entities, added: Ints) -> "Extended":
    edges = np.concatenate([graph.edges, added], dtype=graph.edges.dtype, casting="same_kind")
    parts = np.pad(graph.parts, (0, len(added)), constant_values=Part.TRAIN)
    return Extended(
        graph.name, entities, graph.relations, edges, parts, graph.topics, graph.edge_details, base=graph
    )


@dataclass(frozen=True, eq=False)
class Extended(Graph):
    """A graph with one more entity, which reuses what its base has worked out."""

    base: Graph = field(kw_only=True)

    @property
    def added(self) -> Ints:
        return self.edges[len(self.base.edges) :]

    @cached_property
    def adjacency(self) -> Adjacency:
        return self.base.adjacency.with_entity(self.both_ways(self.added))

    @cached_property
    def training(self) -> Graph:
        return _extend(self.base.training, self.entities, self.added)

    @cached_property
    def signature(self) -> Bools:
        """The new links are of forms that the base has."""
        return self.base.signature
