"""What BERT reads: [h, H, t, T] for a relation (equation 19) and [h, H, r, R] for a tail (equation 20)."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from kg_core.arrays import Bools, Ints
from mucos_core.contexts import Contexts, Hidden, Lists


class Role(IntEnum):
    HEAD = 0
    HEAD_RELATION = 1
    HEAD_NEIGHBOUR = 2
    RELATION = 3
    RELATION_ENTITY = 4
    TAIL = 5
    TAIL_RELATION = 6
    TAIL_NEIGHBOUR = 7


@dataclass(frozen=True)
class Sequences:
    """Symbols laid end to end. With N entities, symbol e < N is an entity and N + r a directed relation."""

    rows: Ints  # the sequence of each symbol, ascending
    roles: Ints
    symbols: Ints
    links: Bools  # [symbol, directed relation]: how a neighbour is linked, or what a head is asked

    @property
    def anchors(self) -> Bools:
        """The two symbols of each sequence that state the query."""
        return np.isin(self.roles, [Role.HEAD, Role.RELATION, Role.TAIL])


class Budget(NamedTuple):
    costs: Ints  # [symbol], in tokens
    tokens: int


class _Segment(NamedTuple):
    role: Role
    symbols: Lists
    links: Bools | None = None


def tail_sequences(
    contexts: Contexts, entities: Ints, relations: Ints, budget: Budget, hidden: Hidden | None = None
) -> Sequences:
    graph, rows = contexts.graph, np.arange(len(entities))
    head, *head_context = _entity_segments(contexts, Role.HEAD, entities, hidden)
    segments = [
        head._replace(links=relations[:, None] == np.arange(graph.directed_count)),
        *head_context,
        _Segment(Role.RELATION, Lists(rows, len(graph.entities) + relations)),
        _Segment(Role.RELATION_ENTITY, contexts.of_relations(relations)),
    ]
    return _join(segments, budget, graph.directed_count)


def pair_sequences(contexts: Contexts, heads: Ints, tails: Ints, budget: Budget) -> Sequences:
    """Every link between the two is left out of both contexts."""
    graph = contexts.graph
    rows, relations = np.nonzero(graph.relations_between(heads, tails))
    segments = [
        *_entity_segments(contexts, Role.HEAD, heads, Hidden(rows, relations, tails[rows])),
        *_entity_segments(contexts, Role.TAIL, tails, Hidden(rows, graph.reverse[relations], heads[rows])),
    ]
    return _join(segments, budget, graph.directed_count)


def _entity_segments(contexts: Contexts, role: Role, entities: Ints, hidden: Hidden | None) -> list[_Segment]:
    relations, neighbours, links = contexts.of_entities(entities, hidden)
    return [
        _Segment(role, Lists(np.arange(len(entities)), entities)),
        _Segment(Role(role + 1), Lists(relations.rows, len(contexts.graph.entities) + relations.items)),
        _Segment(Role(role + 2), neighbours, links),
    ]


def _join(segments: list[_Segment], budget: Budget, relation_count: int) -> Sequences:
    rows, symbols = (
        np.concatenate(column) for column in zip(*(own.symbols for own in segments), strict=True)
    )
    sizes = [len(segment.symbols.rows) for segment in segments]
    roles = np.repeat([segment.role for segment in segments], sizes)
    order = np.argsort(rows, kind="stable")
    order = order[_fitting(rows[order], roles[order], budget.costs[symbols[order]], budget.tokens)]
    links = np.zeros((len(order), relation_count), dtype=bool)
    for segment, start in zip(segments, np.cumsum([0, *sizes]), strict=False):
        if segment.links is not None:
            own = roles[order] == segment.role
            links[own] = segment.links[order[own] - start]
    return Sequences(rows[order], roles[order], symbols[order], links)


def _fitting(rows: Ints, roles: Ints, costs: Ints, tokens: int) -> Bools:
    """The anchors always stay. Each context gets half of the rest, plus what the other does not need."""
    halves = 2 * rows + (roles >= Role.RELATION)
    anchors = np.flatnonzero(np.diff(halves, prepend=-1))
    running = np.cumsum(costs)
    spent = running - running[anchors][halves]  # by a context, up to and including each symbol
    needed = (np.bincount(halves, weights=costs) - costs[anchors]).reshape(-1, 2)
    room = tokens - costs[anchors].reshape(-1, 2).sum(axis=1, keepdims=True)
    allowed = np.maximum(room // 2, room - needed[:, ::-1]).clip(min=0)
    return spent <= allowed.ravel()[halves]
