"""An import from end to end, up to a graph that is not yet stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from kg_core.arrays import Ints
from kg_core.assembly import entities_of
from kg_core.builtin.guide import with_brand_names
from kg_core.errors import UserError
from kg_core.graph import Entities, Graph, Part, Relation
from kg_core.importing import extending, health
from kg_core.importing.cells import Cells, read_cells
from kg_core.importing.layout import EDGES, NODES, RELATIONS, Hints, Schema, find_layouts
from kg_core.importing.mentions import MAX_RELATIONS, collect
from kg_core.importing.mirrors import Mirrors, straighten
from kg_core.importing.nodes import resolve_nodes
from kg_core.importing.report import Report
from kg_core.importing.wording import QUESTIONS, Wording, default_wording, lacks_backward_phrase
from kg_core.progress import Progress, silent
from kg_core.sheets import InputFile

MAX_NODES_BY_RELATIONS = 50_000_000  # the models keep a count for each


@dataclass(frozen=True)
class Files:
    edges: Sequence[InputFile]
    nodes: InputFile | None = None
    valid: InputFile | None = None
    test: InputFile | None = None
    relations: InputFile | None = None


@dataclass(frozen=True)
class Draft:
    """What the files hold, before the relations are worded and the links are split."""

    entities: Entities
    edges: Ints  # a row for each that was read, after those of the base
    parts: Ints
    details: pd.DataFrame  # by row
    wordings: dict[int, Wording]  # by the edges' code for it, in the graph's order
    report: Report
    base: Graph | None = field(repr=False)


def read_draft(
    files: Files,
    hints: Hints,
    base: Graph | None = None,
    *,
    skip_bad: bool = False,
    progress: Progress = silent,
) -> Draft:
    report = Report()

    def read(file: InputFile | None, schema: Schema, required: Sequence[str]) -> list[Cells]:
        layouts = find_layouts(file, schema, hints) if file else []
        return [read_cells(own, required, report, skip_bad=skip_bad, progress=progress) for own in layouts]

    if not files.edges:
        raise UserError("Give at least one table of edges.")
    listed = read(files.nodes, NODES, ["id"])[:1]
    declared = [
        own for cells in read(files.relations, RELATIONS, RELATIONS.required) for own in _declared(cells)
    ]
    by_part = [*((file, None) for file in files.edges), (files.valid, Part.VALID), (files.test, Part.TEST)]
    needed = ["head", "tail", "relation"]
    mentions = collect(
        [(cells, part) for file, part in by_part for cells in read(file, EDGES, needed)], report
    )
    progress("Checking the graph", 0, 1)
    nodes = resolve_nodes(mentions, listed[0] if listed else None, report)
    health.check_names(nodes.table, report)
    nodes = replace(nodes, table=_with_drug_notes(nodes.table))
    if base:
        nodes = extending.join_nodes(base, nodes, mentions, report)
    entities = entities_of(nodes.table)
    rows = pd.Index(entities.ids).get_indexer(nodes.table["id"]).astype(np.int32)
    edges, parts, codes, details = mentions.edges, mentions.parts, mentions.codes, mentions.details
    for end in (0, 2):
        edges[:, end] = rows[nodes.of_mention][edges[:, end]]
    if base:
        codes, edges = extending.join_relations(base, mentions, edges, entities.kinds, report)
        edges, parts, details = _after_base(base, rows, edges, parts, details)
        declared = [*wordings_of(base), *declared]
    if len(codes) > MAX_RELATIONS or len(codes) * len(entities) > MAX_NODES_BY_RELATIONS:
        raise UserError(
            f"{len(entities):,} nodes and {len(codes):,} relations are too many: a graph can have "
            f"{MAX_RELATIONS} relations, and nodes × relations can be {MAX_NODES_BY_RELATIONS:,}."
        )
    wordings = {codes.index(own.relation.code): own for own in declared if own.relation.code in codes}
    mirrors = straighten(edges, codes, entities, wordings, report)
    wordings |= _default_wordings(edges, codes, entities, mirrors, wordings)
    progress("Checking the graph", 1, 1)
    return Draft(entities, edges, parts, details, wordings, report, base)


def wordings_of(graph: Graph) -> list[Wording]:
    names = {question: name for name, question in QUESTIONS.items()}
    asked = {code: names[own.theme, tuple(own.kinds)] for own in graph.topics for code in own.relations}
    return [Wording(relation, asked.get(relation.code, "")) for relation in graph.relations]


def _declared(cells: Cells) -> list[Wording]:
    rows = zip(*(cells.column(role).to_pylist() for role in RELATIONS.headings), strict=True)
    return [
        Wording(Relation(code, forward, backward or None), question)
        for code, forward, backward, question in rows
    ]


def _with_drug_notes(nodes: pd.DataFrame) -> pd.DataFrame:
    marked = with_brand_names(nodes)
    return marked.assign(note=nodes["note"].where(nodes["note"] != "", marked["note"]))


def _after_base(
    base: Graph, rows: Ints, edges: Ints, parts: Ints, details: pd.DataFrame
) -> tuple[Ints, Ints, pd.DataFrame]:
    kept = np.column_stack([rows[base.edges[:, 0]], base.edges[:, 1], rows[base.edges[:, 2]]])
    described = (
        pd.MultiIndex.from_arrays(base.edges.T).isin(list(base.edge_details)) if base.edge_details else []
    )
    places = np.flatnonzero(described)
    known = pd.DataFrame([base.edge_details[tuple(own)] for own in base.edges[places].tolist()], index=places)
    details = pd.concat([known, details.set_axis(details.index + len(kept))]).fillna("")
    return np.concatenate([kept, edges]), np.concatenate([base.parts, parts]), details


def _default_wordings(
    edges: Ints, codes: list[str], entities: Entities, mirrors: Mirrors, given: Mapping[int, Wording]
) -> dict[int, Wording]:
    forms = Graph("", entities, [Relation(code, "", "") for code in codes], edges, edges[:, 1]).signature
    ends = [
        {frozenset(entities.kind_names[kind] for kind in pair) for pair in np.argwhere(own)}
        for own in forms[: len(codes)]
    ]
    inverses, wordings = {kept: folded for folded, kept in mirrors.inverse_of.items()}, {}
    for code in sorted(range(len(codes)), key=codes.__getitem__):
        if ends[code] and code not in given:
            relation, question = default_wording(
                codes[code], ends[code], sum(bool(ends[code] & own) for own in ends) - 1
            )
            if code in mirrors.symmetric:
                relation = replace(relation, backward=None)
            elif code in inverses and lacks_backward_phrase(relation):
                relation = replace(
                    relation, backward=default_wording(codes[inverses[code]], set(), 0).relation.forward
                )
            wordings[code] = Wording(relation, question)
    return wordings
