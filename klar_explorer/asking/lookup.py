"""Turns what a user typed into one entity, or says why it cannot."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from kg_core.abbreviations import common_diseases
from kg_core.arrays import Bools, Ints
from kg_core.catalogue import SOURCES, graph_names, is_installed, open_graph, revision
from kg_core.errors import UserError
from kg_core.graph import MAIN_KINDS, Entities
from kg_core.locations import home
from kg_core.own_graphs import own_path
from kg_core.search import MAX_QUERY_LENGTH, Match, NameIndex
from kg_core.spelling import normalise_one
from klar_explorer.asking.questions import ENOUGH_LINKS

_MATCHES_OFFERED = 6
_LARGEST_SEARCHED = 60_000_000  # bytes: a typo should not wait for a huge graph to load


@dataclass(frozen=True)
class Sighting:
    """An entity in another graph, with what to search for there."""

    graph: str
    search: str


class Directory:
    """One graph's entities by name."""

    def __init__(self, graph_name: str, entities: Entities) -> None:
        self.graph_name, self.entities = graph_name, entities
        self.offers = lru_cache(maxsize=64)(self._offers)  # a page asks again at every click

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex(self.entities)

    @cached_property
    def main_entities(self) -> Bools:
        """The diseases, drugs and genes; or all, in a graph that has none."""
        main = self.entities.of_kind(*MAIN_KINDS)
        return main if main.any() else ~main

    def search(self, text: str, limit: int) -> pd.DataFrame:
        columns = self.entities.ids, self.entities.names, self.entities.kinds
        rows = [
            [*(column[match.entity] for column in columns), match.term, match.exact]
            for match in self.index.suggest(text, limit=limit)
        ]
        return pd.DataFrame(rows, columns=["id", "name", "kind", "matched", "exact"])

    def handle(self, entity: int) -> str:
        """What to search for to get this entity and no other: its name if that will do, or else its id."""
        return self.handles([entity])[0]

    def handles(self, rows: Sequence[int]) -> list[str]:
        names = [self.entities.names[row] for row in rows]
        return [
            name if [match.entity for match in found] == [row] else self.entities.ids[row]
            for row, name, found in zip(rows, names, self.index.exact_all(names), strict=True)
        ]

    def resolve(self, text: str, *, fits: Callable[[int], bool] = lambda entity: True) -> int:
        """The one exact match. Among several, only those that the question `fits` count."""
        if not text.strip() or len(text) > MAX_QUERY_LENGTH:
            raise UserError(f"Give a name or id of 1 to {MAX_QUERY_LENGTH} characters.")
        if (by_id := self.entities.find(text)) is not None:  # spares building the index
            return by_id
        found = self.index.exact(text)
        if len(found) > 1:
            found = list(filter(fits, found)) or found
        if len(found) == 1:
            return found[0]
        if found:
            raise UserError(
                f"{text!r} could mean several things in {self.graph_name}. "
                f"Give one of these ids:{self._listed(found)}"
            )
        message = f"{text!r} is not in {self.graph_name}."
        if others := [sighting.graph for sighting in find_elsewhere(text, besides=self.graph_name)]:
            message += f" It is in {', '.join(others)}."
        if near := self.index.suggest(text, limit=8, among=self.main_entities) or self.index.suggest(
            text, limit=8
        ):
            message += f" The nearest names here are:{self._listed([match.entity for match in near])}"
        raise UserError(message)

    def _offers(self, text: str, only_main: bool) -> list[Match]:
        return self.index.suggest(
            text, limit=_MATCHES_OFFERED, among=self.main_entities if only_main else None
        )

    def _listed(self, entities: list[int]) -> str:
        return "".join(f"\n  {self.entities.describe(entity)}" for entity in entities)


def find_elsewhere(text: str, *, besides: str) -> list[Sighting]:
    """The other installed graphs that have a disease, drug or gene of this name."""
    return [
        Sighting(other.directory.graph_name, text) for other in _other_graphs(besides) if other.find(text)
    ]


def recommended_graph(text: str, *, besides: str) -> list[Sighting]:
    """The graph known to cover a common disease, if there is one, whether or not it is installed."""
    disease = common_diseases().get(normalise_one(text))
    if disease is None or disease.covered_by in ("", besides):
        return []
    return [Sighting(disease.covered_by, disease.names[0])]


def better_covered(name: str, kinds: set[str], *, besides: str) -> list[Sighting]:
    """Other graphs with enough links for this entity, and a question about these two kinds."""
    return recommended_graph(name, besides=besides) or [
        Sighting(other.directory.graph_name, name)
        for other in _other_graphs(besides)
        if kinds in other.topics and (other.link_counts[other.find(name)] >= ENOUGH_LINKS).any()
    ]


@dataclass(frozen=True, eq=False)
class _OtherGraph:
    """The little that is kept of a graph that is only being searched."""

    directory: Directory
    link_counts: Ints
    topics: list[set[str]]

    def find(self, text: str) -> list[int]:
        return [entity for entity in self.directory.index.exact(text) if self.directory.main_entities[entity]]


def _other_graphs(besides: str) -> Iterator[_OtherGraph]:
    for name in graph_names():
        quick = name in SOURCES or own_path(name).stat().st_size < _LARGEST_SEARCHED
        if name != besides and quick and is_installed(name):
            with suppress(UserError):  # another graph's damaged file must not hide this one's answer
                yield _other_graph(name, home(), revision(name))


@lru_cache(maxsize=2 * len(SOURCES))
def _other_graph(name: str, folder: Path, written: int) -> _OtherGraph:
    """`folder` and `written` are only part of the cache's key."""
    graph = open_graph(name)
    link_counts = np.bincount(graph.edges[:, [0, 2]].ravel(), minlength=len(graph.entities))
    return _OtherGraph(
        Directory(name, graph.entities), link_counts, [set(topic.kinds) for topic in graph.topics]
    )
