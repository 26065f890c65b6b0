"""Makes a draft into a graph: each link once, in one part of the split, with its relation worded."""

import copy
import hashlib
import json
from collections.abc import Sequence
from dataclasses import astuple, replace

import numpy as np
import pandas as pd

from kg_core.arrays import Ints
from kg_core.edge_keys import edge_keys, edges_from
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
    keys = edge_keys(heads, codes, tails, relations, size)
    details = _merged_details(draft.details, keys, size)
    own = draft.parts[len(draft.base.edges) if draft.base else 0 :]
    lacking = [part for part in (Part.VALID, Part.TEST) if not (own == part).any()]
    # Beside a ready split, the other rows are for training.
    parts = draft.parts if len(lacking) == 2 else np.where(draft.parts == UNSPLIT, Part.TRAIN, draft.parts)
    keys, parts = np.divmod(np.sort(keys * (UNSPLIT + 1) + parts), UNSPLIT + 1)
    first = np.diff(keys, prepend=-1) != 0  # of each link, in its earliest part
    leaking = ~first & (parts != np.roll(parts, 1)) & (parts != UNSPLIT)
    edges, repeats = edges_from(keys[first], size), edges_from(keys[~first][:5], size)
    if len(edges) < MIN_EDGES:
        raise UserError(f"There are only {len(edges)} distinct links. Training and testing need {MIN_EDGES}.")
    parts = parts[first].astype(np.int8)
    parts = split_by_pair(edges, parts, lacking) if draft.base else _completed(edges, parts, lacking)
    graph = Graph(name, draft.entities, relations, edges, parts, edge_details=details)
    if not np.bincount(parts, minlength=len(Part)).all():
        raise UserError(
            "Too few pairs of nodes are linked to have some each for training, validation and testing."
        )
    graph = replace(graph, topics=_topics(graph, wordings), wording=_digest(graph))
    sentences = (Path((head, tail), (code,)).sentence(graph) for head, code, tail in repeats.tolist())
    report.add("Rows that repeat a link, or state it from its other end", (~first).sum(), sentences)
    report.add(
        "Held-out links that an earlier part of the split has too, kept only there", leaking.sum(), check=True
    )
    health.check_links(graph, report)
    return graph, report


def _completed(edges: Ints, parts: Ints, lacking: list[Part]) -> Ints:
    """The parts that were not given are drawn from the training links."""
    rest = (parts == Part.TRAIN) | (parts == UNSPLIT)
    if lacking:
        parts[rest] = split_by_pair(edges.compress(rest, axis=0), np.full_like(parts[rest], UNSPLIT), lacking)
    return parts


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


def _merged_details(
    details: pd.DataFrame, keys: Ints, size: int
) -> dict[tuple[int, int, int], dict[str, str]]:
    """A link that is stated twice keeps what both rows say."""
    said: dict[tuple[int, int, int], dict[str, set[str]]] = {}
    edges = map(tuple, edges_from(keys[details.index.to_numpy(int)], size).tolist())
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
