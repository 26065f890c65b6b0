"""The array-backed knowledge graph."""

import bisect
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

import numpy as np

from kg_core.adjacency import Adjacency
from kg_core.arrays import Bools, Ints

MAIN_KINDS = ("disease", "drug", "gene")


class Part(IntEnum):
    TRAIN = 0
    VALID = 1
    TEST = 2


@dataclass(frozen=True)
class Relation:
    """Reads "head `forward` tail" and "tail `backward` head". With no `backward` it is undirected."""

    code: str
    forward: str
    backward: str | None = None


@dataclass(frozen=True)
class Topic:
    """The relations that together answer one question about two kinds of entity, from either end."""

    theme: str  # association, treatment or target: decides how the question is worded
    kinds: Sequence[str]
    relations: Sequence[str]


@dataclass(frozen=True, eq=False)
class Entities:
    """One row per entity, in order of id. An entity is known everywhere else by its row number."""

    ids: list[str]
    names: list[str]
    kinds: list[str]
    synonyms: list[list[str]]
    aliases: list[list[str]]  # other ids
    notes: list[str]  # a caution to show wherever the entity is, such as "withdrawn"

    def __len__(self) -> int:
        return len(self.ids)

    def find(self, entity_id: str) -> int | None:
        row = bisect.bisect_left(self.ids, entity_id)
        return row if row < len(self.ids) and self.ids[row] == entity_id else None

    def describe(self, entity: int) -> str:
        return f"{self.names[entity]} ({self.kinds[entity]}, {self.ids[entity]})"

    @cached_property
    def kind_names(self) -> list[str]:
        return sorted(set(self.kinds))

    @cached_property
    def kind_codes(self) -> Ints:
        codes = {kind: code for code, kind in enumerate(self.kind_names)}
        return np.array([codes[kind] for kind in self.kinds])

    def of_kind(self, *kinds: str) -> Bools:
        return np.isin(self.kind_names, kinds)[self.kind_codes]


@dataclass(frozen=True, eq=False)
class Graph:
    """Entities, relations and edges, each edge in one part of the split.

    With R relations, *directed relation* r < R reads relation r from head to tail and r + R reads it
    backwards. An undirected relation is its own reverse.
    """

    name: str
    entities: Entities
    relations: Sequence[Relation]
    edges: Ints  # [edge, (head, relation, tail)], in canonical order
    parts: Ints  # [edge], the Part of each
    topics: Sequence[Topic] = ()
    # What the source says of an edge (action, affinity, pubmed), by (head, relation, tail).
    edge_details: dict[tuple[int, int, int], dict[str, str]] = field(default_factory=dict)
    # A digest of names, kinds and phrases, for a graph in which they can change while the edges stay.
    wording: str = ""

    @property
    def directed_count(self) -> int:
        return 2 * len(self.relations)

    @cached_property
    def reverse(self) -> Ints:
        """The reverse of each directed relation."""
        count = len(self.relations)
        backward = [
            r if relation.backward is None else r + count for r, relation in enumerate(self.relations)
        ]
        return np.array([*backward, *range(count)], dtype=np.int32)

    @cached_property
    def relation_index(self) -> dict[str, int]:
        return {relation.code: index for index, relation in enumerate(self.relations)}

    @cached_property
    def in_questions(self) -> Bools:
        """[relation]: whether a topic asks about it."""
        asked = [code for topic in self.topics for code in topic.relations]
        return np.array([relation.code in asked for relation in self.relations])

    def relations_of(self, topic: Topic) -> list[int]:
        return [self.relation_index[code] for code in topic.relations]

    def directions_of(self, topic: Topic) -> list[int]:
        """Its directed relations, from either end."""
        forward = self.relations_of(topic)
        return sorted({*forward, *self.reverse[forward].tolist()})

    def code(self, directed: int) -> str:
        return self.relations[directed % len(self.relations)].code

    def phrase(self, directed: int) -> str:
        relation = self.relations[directed % len(self.relations)]
        return relation.forward if directed < len(self.relations) else relation.backward or relation.forward

    def as_stored(self, source: int, directed: int, target: int) -> tuple[int, int, int]:
        """The edge as (head, relation, tail), whichever way it was walked."""
        relation, head, tail = min((directed, source, target), (int(self.reverse[directed]), target, source))
        return head, relation, tail

    def details(self, source: int, directed: int, target: int) -> dict[str, str]:
        backwards = (target, int(self.reverse[directed]), source)
        return self.edge_details.get((source, directed, target)) or self.edge_details.get(backwards, {})

    def both_ways(self, edges: Ints) -> Ints:
        """The edges as (source, directed relation, target): all forwards, then all backwards."""
        both = np.concatenate([edges, edges[:, ::-1]])
        both[len(edges) :, 1] = self.reverse.take(edges[:, 1])
        return both

    def one_way(self, edges: Ints, backwards: Bools | Ints) -> Ints:
        """Each edge as (source, directed relation, target), read from its tail where `backwards`."""
        return self.both_ways(edges)[np.arange(len(edges)) + len(edges) * backwards]

    def links_between(self, source: int, target: int) -> list[int]:
        """The directed relations from the one to the other."""
        return np.flatnonzero(self.relations_between(np.array([source]), np.array([target]))).tolist()

    def relations_between(self, heads: Ints, tails: Ints) -> Bools:
        """[pair, directed relation]: the links from each head to its tail."""
        relations = np.tile(np.arange(self.directed_count), len(heads))
        triples = np.column_stack(
            [heads.repeat(self.directed_count), relations, tails.repeat(self.directed_count)]
        )
        return self.adjacency.contains(triples).reshape(len(heads), -1)

    def part(self, part: Part) -> Ints:
        return self.edges[self.parts == part]

    def keeping(self, kept: Bools) -> "Graph":
        edges, parts = self.edges.compress(kept, axis=0), self.parts[kept]
        return Graph(
            self.name,
            self.entities,
            self.relations,
            edges,
            parts,
            self.topics,
            self.edge_details,
            self.wording,
        )

    def up_to(self, last: Part) -> "Graph":
        """The same entities with only the edges of this part and the earlier ones."""
        if last == Part.TEST:
            return self
        return self.training if last == Part.TRAIN else self._untested

    @cached_property
    def training(self) -> "Graph":
        # By way of `_untested`, so that both share one training graph and all that it has worked out.
        return self._without(Part.VALID) if self._untested is self else self._untested.training

    @cached_property
    def _untested(self) -> "Graph":
        return self._without(Part.TEST)

    def _without(self, part: Part) -> "Graph":
        kept = self.parts != part
        return self if kept.all() else self.keeping(kept)

    @cached_property
    def adjacency(self) -> Adjacency:
        return Adjacency(
            self.both_ways(self.edges), entity_count=len(self.entities), relation_count=self.directed_count
        )

    @cached_property
    def signature(self) -> Bools:
        """[directed relation, source kind, target kind]: whether any edge has that form."""
        kinds, count = self.entities.kind_codes.astype(np.int32), len(self.entities.kind_names)
        seen = np.zeros((self.directed_count, count, count), dtype=bool)
        heads, relations, tails = self.edges.T
        seen.ravel()[(relations * count + kinds.take(heads)) * count + kinds.take(tails)] = True
        forward = len(self.relations)
        seen[self.reverse[:forward]] |= seen[:forward].transpose(0, 2, 1)
        return seen

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the entities, edges and split, whatever the order of the source's rows."""
        relations = [[relation.code, relation.backward is None] for relation in self.relations]
        digest = hashlib.sha256(json.dumps([self.entities.ids, relations]).encode())
        digest.update(self.wording.encode())
        digest.update(np.ascontiguousarray(self.edges, "<i4").data)
        digest.update(self.parts.astype("i1").tobytes())
        return digest.hexdigest()
