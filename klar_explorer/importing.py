"""Importing a graph: look first, and then store."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from kg_core.catalogue import SOURCES, graph_source
from kg_core.errors import UserError
from kg_core.graph import Graph, Part, Relation
from kg_core.importing.draft import Draft, Files, read_draft, wordings_of
from kg_core.importing.finishing import finish
from kg_core.importing.layout import Hints
from kg_core.importing.wording import Wording
from kg_core.locations import exclusively
from kg_core.own_graphs import own_names, own_path, store_own
from kg_core.paths import Path as GraphPath
from kg_core.progress import Progress, silent
from kg_core.sheets import InputFile
from klar_explorer.install import fetch_graph

File = str | Path


@dataclass(frozen=True)
class Preview:
    """An imported graph that is not stored yet."""

    graph: Graph
    health: pd.DataFrame  # finding, count, instances, check
    files: list[str]
    extends: str | None

    @classmethod
    def of(cls, draft: Draft, files: Files, name: str, edits: Sequence[Wording] = ()) -> "Preview":
        graph, report = finish(draft, name, edits)
        read = [own.name for own in (*files.edges, files.nodes, files.valid, files.test) if own]
        return cls(graph, report.table(), read, draft.base.name if draft.base else None)

    @property
    def summary(self) -> str:
        train, valid, test = np.bincount(self.graph.parts, minlength=len(Part))
        return (
            f"{len(self.graph.entities):,} nodes and {len(self.graph.edges):,} links: {train:,} to train on, "
            f"{valid:,} to validate and {test:,} to test."
        )

    @property
    def kinds(self) -> pd.DataFrame:
        entities = self.graph.entities
        rows = [
            [
                kind,
                len(own := np.flatnonzero(entities.kind_codes == code)),
                "; ".join(entities.names[row] for row in own[:3]),
            ]
            for code, kind in enumerate(entities.kind_names)
        ]
        return pd.DataFrame(rows, columns=["kind", "nodes", "instances"])

    @property
    def relations(self) -> pd.DataFrame:
        """Each with its phrases, and one of its links as a sentence."""
        graph = self.graph
        counts = np.bincount(graph.edges[:, 1], minlength=len(graph.relations))
        firsts = graph.edges[np.cumsum(counts) - counts].tolist()
        rows = [
            [
                own.code,
                count,
                own.forward,
                own.backward or "",
                question,
                GraphPath((head, tail), (code,)).sentence(graph),
            ]
            for (own, question), count, (head, code, tail) in zip(
                wordings_of(graph), counts, firsts, strict=True
            )
        ]
        return pd.DataFrame(rows, columns=["relation", "links", "forward", "backward", "question", "sample"])

    def named(self, name: str) -> "Preview":
        return dataclasses.replace(self, graph=dataclasses.replace(self.graph, name=name))

    def save(self, *, replace: bool = False) -> None:
        """Wholly or not at all. A graph of this name is replaced only if you ask."""
        name = self.graph.name
        check_name(name, replace=replace)  # before the name is used for the lock's file
        with exclusively(name):
            check_name(name, replace=replace)
            origin = f"Imported from {', '.join(self.files)} on {date.today()}."
            store_own(self.graph, origin, graph_source(self.extends) if self.extends else None)


def check_name(name: str, *, replace: bool) -> None:
    own_path(name)
    if name.lower() in SOURCES:
        raise UserError(
            f"{name} is a built-in graph. Choose another name, with --extend {name} to add to it."
        )
    # Some file systems do not tell Lab from lab.
    for other in own_names():
        if other.lower() == name.lower() and not (replace and other == name):
            raise UserError(
                f"You already have a graph called {other}. Choose another name, or --replace {other}."
            )


def preview_import(
    files: File | Sequence[File],
    *,
    name: str,
    nodes: File | None = None,
    valid: File | None = None,
    test: File | None = None,
    relations: File | None = None,
    extend: str | None = None,
    columns: Mapping[str, str | int] | None = None,
    fixed: Mapping[str, str] | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    phrases: Mapping[str, tuple[str, str | None]] | None = None,
    skip_bad_rows: bool = False,
    progress: Progress = silent,
) -> Preview:
    """Reads and checks the files, and stores nothing until `.save()`. The options are `klar import`'s."""
    check_name(name, replace=True)
    edges = [InputFile.at(own) for own in ([files] if isinstance(files, str | Path) else files)]
    given = Files(edges, *(InputFile.at(own) if own else None for own in (nodes, valid, test, relations)))
    hints = Hints({role: str(own) for role, own in (columns or {}).items()}, fixed or {}, header, sheet)
    draft = read_draft(
        given, hints, fetch_graph(extend) if extend else None, skip_bad=skip_bad_rows, progress=progress
    )
    asked = {own.relation.code: own.question for own in draft.wordings.values()}
    edits = [Wording(Relation(code, *pair), asked.get(code, "")) for code, pair in (phrases or {}).items()]
    return Preview.of(draft, given, name, edits)
