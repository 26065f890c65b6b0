"""Makes a draft into a graph: each link once, in one part of the split, with its relation worded."""

import copy
import hashlib
import json
from collections.abc import Sequence
from dataclasses import astuple, replace

import numpy as np
import pandas as pd

from kg_core.arrays import Ints
from kg_core.errors import UserError
from kg_core.graph import Graph, Part, Topic
from kg_core.importing import health
from kg_core.importing.draft import Draft
from kg_core.importing.report import Report
from kg_core.importing.wording import QUESTIONS, Wording
from kg_core.paths import Path
from kg_core.splits import UNSPLIT, split_by_pair

MIN_EDGES = 20


def finish(draft: Draft, name: str, edits: Sequence[Wording] = ()) -> tuple[Graph, Report]:
    report, size, wordings = copy.deepcopy(draft.report), len(draft.entities), _edited(draft, edits)
    relations = tuple(own.relation for own in wordings)
    numbers = np.zeros(max(draft.wordings) + 1, dtype=np.int64)
    numbers[list(draft.wordings)] = np.arange(len(relations))
    heads, codes, tails = draft.edges[:, 0], numbers[draft.edges[:, 1]], draft.edges[:, 2]
    swap = np.array([relation.backward is None for relation in relations])[codes] & (heads > tails)
    keys = (codes * size + np.where(swap, tails, heads)) * size + np.where(swap, heads, tails)
    details = _merged_details(draft.details, keys, size)
    # Sorted so that the earliest part of a link comes first. Beside ready splits, the rest is for training.
    parts = draft.parts
    own = parts[len(draft.base.edges) if draft.base else 0 :]
    wanted = [part for part in (Part.VALID, Part.TEST) if not (own == part).any()]
    ranks = np.array([0, 2, 3, 0 if len(wanted) < 2 else 1], dtype=np.int8)
    keys, order = np.divmod(np.sort(keys * 4 + ranks[parts]), 4)
    first = np.diff(keys, prepend=-1) != 0
    edges, repeats = _decode(keys[first], size), _decode(keys[~first][:5], size)
    leaking = ~first & (order >= 2) & (order != np.roll(order, 1))
    parts = np.array([Part.TRAIN, UNSPLIT, Part.VALID, Part.TEST], dtype=np.int8)[order[first]]
    if len(edges) < MIN_EDGES:
        raise UserError(f"There are only {len(edges)} distinct links. Training and testing need {MIN_EDGES}.")
    if len(wanted) == 1 and not draft.base:
        parts[parts == Part.TRAIN] = UNSPLIT
    elif len(wanted) == 2 and not draft.base:
        parts[:] = UNSPLIT
    graph = Graph(
        name, draft.entities, relations, edges, split_by_pair(edges, parts, wanted), edge_details=details
    )
    if not np.bincount(graph.parts, minlength=len(Part)).all():
        raise UserError(
            "Too few different pairs of nodes are linked to hold some out for validation and testing."
        )
    graph = replace(graph, topics=_topics(graph, wordings), wording=_digest(graph))
    sentences = (Path((head, tail), (code,)).sentence(graph) for head, code, tail in repeats.tolist())
    report.add("Rows that repeat a link, or state it from its other end", (~first).sum(), sentences)
    report.add(
        "Held-out links that an earlier part of the split has too, kept only there", leaking.sum(), check=True
    )
    health.check_links(graph, report)
    return graph, report


def _edited(draft: Draft, edits: Sequence[Wording]) -> list[Wording]:
    wordings = {own.relation.code: own for own in draft.wordings.values()}
    for edit in edits:
        if edit.relation.code not in wordings:
            raise UserError(
                f"There is no relation {edit.relation.code!r}. The relations are {', '.join(wordings)}."
            )
        wordings[edit.relation.code] = edit
    for relation, question in wordings.values():
        if not relation.forward.strip():
            raise UserError(f"The relation {relation.code} needs a phrase.")
        if question and question not in QUESTIONS:
            raise UserError(
                f"{relation.code}'s question must be one of {', '.join(QUESTIONS)}, not {question!r}."
            )
    return list(wordings.values())


def _decode(keys: Ints, size: int) -> Ints:
    edges = np.empty((len(keys), 3), dtype=np.int32)
    rest, edges[:, 2] = np.divmod(keys, size)
    edges[:, 1], edges[:, 0] = np.divmod(rest, size)
    return edges


def _merged_details(
    details: pd.DataFrame, keys: Ints, size: int
) -> dict[tuple[int, int, int], dict[str, str]]:
    """A link that is stated twice keeps what both rows say."""
    said: dict[tuple[int, int, int], dict[str, set[str]]] = {}
    edges = map(tuple, _decode(keys[details.index.to_numpy(int)], size).tolist())
    for edge, row in zip(edges, details.to_dict("records"), strict=False):
        for role, text in row.items():
            if text:
                said.setdefault(edge, {}).setdefault(role, set()).update(text.split("|"))
    return {edge: {role: "|".join(sorted(own)) for role, own in said[edge].items()} for edge in sorted(said)}


def _topics(graph: Graph, wordings: list[Wording]) -> tuple[Topic, ...]:
    names = graph.entities.kind_names
    topics: list[Topic] = []
    for question, (theme, kinds) in QUESTIONS.items():
        codes = tuple(own.relation.code for own in wordings if own.question == question)
        for code in codes:
            forms = graph.signature[graph.relation_index[code]]
            if not set(kinds) <= set(names) or not (forms | forms.T)[tuple(map(names.index, kinds))]:
                raise UserError(
                    f"{code} cannot answer “{question}”: it never joins a {' and a '.join(kinds)}."
                )
        if codes and any(topic.kinds == kinds for topic in topics):
            raise UserError("A graph can ask either for treatments or for drug and disease associations.")
        topics += [Topic(theme, kinds, codes)] * bool(codes)
    return tuple(topics)


def _digest(graph: Graph) -> str:
    said = [graph.entities.names, graph.entities.kinds, list(map(astuple, graph.relations))]
    return hashlib.sha256(json.dumps(said).encode()).hexdigest()
