"""Density, and the contexts of entities and relations (the paper's equations 1 to 18)."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from kg_core.arrays import Bools, Ints, expand
from kg_core.graph import Graph
from mucos_core.settings import MucosSettings


class Lists(NamedTuple):
    """A list for each query, laid end to end."""

    rows: Ints  # the query of each item, ascending
    items: Ints


class Hidden(NamedTuple):
    """Edges to leave out, each from the context of one query, whose entity it leaves."""

    rows: Ints
    relations: Ints
    targets: Ints


class EntityContexts(NamedTuple):
    relations: Lists  # top_k(R(h)), as directed relations
    neighbours: Lists  # top_k(E(h))
    links: Bools  # [neighbour, directed relation]: how the entity is linked to each


class Contexts:
    """Reads one graph. The densest come first, with ties by id. Unsampled, all come in order of id."""

    def __init__(self, graph: Graph, settings: MucosSettings) -> None:
        self.graph = graph
        heads, relations, tails = graph.edges.T
        # d(e): the triples in which e appears.
        ends = np.concatenate([heads, tails[heads != tails]])
        self.entity_densities = np.bincount(ends, minlength=len(graph.entities))
        self.relation_densities = np.tile(np.bincount(relations, minlength=len(graph.relations)), 2)
        self._entity_order, self._relation_order = (
            np.argsort(-densities * settings.sampled, kind="stable")
            for densities in (self.entity_densities, self.relation_densities)
        )
        self._places = np.argsort(self._entity_order)
        self._entity_limit = settings.entity_context if settings.sampled else np.inf
        self._relation_limit = settings.relation_context if settings.sampled else np.inf

    def of_entities(self, entities: Ints, hidden: Hidden | None = None) -> EntityContexts:
        size, relation_count = len(self.graph.entities), self.graph.directed_count
        rows, relations, targets = self._edges(entities, hidden)
        present = np.zeros((len(entities), relation_count), dtype=bool)
        present[rows, relations] = True
        relation_rows, places = np.nonzero(present[:, self._relation_order])
        own_relations = _first(Lists(relation_rows, self._relation_order[places]), self._entity_limit)

        keys = np.sort((rows * size + self._places[targets]) * relation_count + relations)
        pairs = keys // relation_count
        fresh = np.diff(pairs, prepend=-1) != 0
        counted = np.cumsum(fresh)
        kept = counted - counted[np.searchsorted(rows, np.arange(len(entities)))[rows]] < self._entity_limit
        keys, fresh = keys[kept], fresh[kept]
        neighbour_rows, places = np.divmod(pairs[kept][fresh], size)
        links = np.zeros((len(places), relation_count), dtype=bool)
        links[np.cumsum(fresh) - 1, keys % relation_count] = True
        return EntityContexts(own_relations, Lists(neighbour_rows, self._entity_order[places]), links)

    def of_relations(self, relations: Ints) -> Lists:
        """top_k(E(r)). It is the same for every query of a relation, so it tells nothing of any one link."""
        members, undirected = self._relation_members, relations % len(self.graph.relations)
        counts = np.bincount(members.rows, minlength=len(self.graph.relations))
        rows, offsets = expand(counts[undirected])
        return Lists(rows, members.items[np.searchsorted(members.rows, undirected)[rows] + offsets])

    @cached_property
    def _relation_members(self) -> Lists:
        count, linked = len(self.graph.relations), self.graph.adjacency.counts > 0
        relations, places = np.nonzero((linked[:, :count] | linked[:, count:])[self._entity_order].T)
        return _first(Lists(relations, self._entity_order[places]), self._relation_limit)

    def _edges(self, entities: Ints, hidden: Hidden | None) -> tuple[Ints, Ints, Ints]:
        adjacency = self.graph.adjacency
        rows, relations, targets = adjacency.neighbours(entities)
        if hidden is None:
            return rows, relations, targets
        # Both ways, since a self-loop leaves its entity twice.
        owners = np.tile(hidden.rows, 2)
        edges = self.graph.both_ways(np.column_stack([entities[hidden.rows], *hidden[1:]]))
        leaving = edges[:, 0] == entities[owners]
        owners, edges = owners[leaving], edges[leaving]
        offsets = adjacency.positions(edges) - adjacency.starts[edges[:, 0], 0]
        visible = np.ones(len(rows), dtype=bool)
        visible[np.searchsorted(rows, owners) + offsets] = False
        return rows[visible], relations[visible], targets[visible]


def _first(lists: Lists, limit: float) -> Lists:
    kept = np.arange(len(lists.rows)) - np.searchsorted(lists.rows, lists.rows) < limit
    return Lists(lists.rows[kept], lists.items[kept])
