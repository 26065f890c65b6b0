"""Turns tables of ids into a Graph in canonical order."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kg_core.arrays import Ints, sorted_distinct
from kg_core.errors import UserError
from kg_core.graph import Entities, Graph, Relation, Topic
from kg_core.splits import split_edges

EDGE_COLUMNS = ["head", "relation", "tail"]


def assemble_graph(
    name: str,
    *,
    nodes: pd.DataFrame,
    edges: pd.DataFrame,
    relations: Sequence[Relation],
    topics: Sequence[Topic] = (),
    details: pd.DataFrame | None = None,
) -> Graph:
    """Build a graph that does not depend on the order of any table's rows.

    `nodes` has id, name and kind, and may have synonyms and aliases (lists) and note. `edges` has head,
    relation and tail, and a part column if the split is official. `details` has head, relation and tail,
    and any columns of text about those edges.
    """
    entities = entities_of(nodes)
    size = len(entities)
    triples = _encode(edges, entities, relations).astype(np.int64)
    official = "part" in edges
    blocks = triples[:, 1] + (edges["part"].to_numpy(np.int64) * len(relations) if official else 0)
    keys = sorted_distinct((blocks * size + triples[:, 0]) * size + triples[:, 2])
    parts, codes = np.divmod(keys // size**2, len(relations))
    canonical = np.column_stack([keys // size % size, codes, keys % size]).astype(np.int32)
    edge_details = {}
    if details is not None:
        described = map(tuple, _encode(details, entities, relations).tolist())
        edge_details = dict(
            zip(described, details.drop(columns=EDGE_COLUMNS).to_dict("records"), strict=True)
        )
    return Graph(
        name=name,
        entities=entities,
        relations=tuple(relations),
        edges=canonical,
        parts=parts.astype(np.int8) if official else split_edges(canonical),
        topics=tuple(topics),
        edge_details=edge_details,
    )


def entities_of(nodes: pd.DataFrame) -> Entities:
    nodes = nodes.drop_duplicates("id").sort_values("id")
    blank = pd.Series("", index=nodes.index)

    def lists(column: str, *, other_than: str) -> list[list[str]]:
        return [
            sorted(set(values) - {own, ""}) if isinstance(values, list) else []
            for values, own in zip(nodes.get(column, blank).tolist(), nodes[other_than].tolist(), strict=True)
        ]

    return Entities(
        ids=nodes["id"].tolist(),
        names=nodes["name"].tolist(),
        kinds=nodes["kind"].tolist(),
        synonyms=lists("synonyms", other_than="name"),
        aliases=lists("aliases", other_than="id"),
        notes=nodes.get("note", blank).fillna("").tolist(),
    )


def _encode(edges: pd.DataFrame, entities: Entities, relations: Sequence[Relation]) -> Ints:
    """The edges as row numbers, with the smaller end of an undirected edge first."""
    heads, tails = _rows(edges["head"], entities.ids), _rows(edges["tail"], entities.ids)
    codes = _rows(edges["relation"], [relation.code for relation in relations])
    swap = np.array([relation.backward is None for relation in relations])[codes] & (heads > tails)
    return np.column_stack([np.where(swap, tails, heads), codes, np.where(swap, heads, tails)])


def _rows(column: pd.Series, known: list[str]) -> Ints:
    rows = pc.index_in(pa.array(column, type=pa.large_string()), pa.array(known, type=pa.large_string()))
    if rows.null_count:
        unknown = column[rows.is_null().to_numpy(zero_copy_only=False)].iloc[0]
        raise UserError(f"An edge has the {column.name} {unknown!r}, which the graph does not define.")
    return rows.to_numpy()
