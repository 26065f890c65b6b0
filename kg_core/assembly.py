"""Turns tables of ids into a Graph in canonical order."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kg_core.arrays import Ints, sorted_distinct
from kg_core.edge_keys import edge_keys, edges_from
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
    official, span = "part" in edges, len(relations) * size**2
    keys = _keys(edges, entities, relations) + (edges["part"].to_numpy(np.int64) * span if official else 0)
    parts, keys = np.divmod(sorted_distinct(keys), span)
    canonical = edges_from(keys, size)
    edge_details = {}
    if details is not None:
        described = map(tuple, edges_from(_keys(details, entities, relations), size).tolist())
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


def _keys(edges: pd.DataFrame, entities: Entities, relations: Sequence[Relation]) -> Ints:
    heads, tails = _rows(edges["head"], entities.ids), _rows(edges["tail"], entities.ids)
    codes = _rows(edges["relation"], [relation.code for relation in relations])
    return edge_keys(heads, codes, tails, relations, len(entities))


def _rows(column: pd.Series, known: list[str]) -> Ints:
    rows = pc.index_in(pa.array(column, type=pa.large_string()), pa.array(known, type=pa.large_string()))
    if rows.null_count:
        unknown = column[rows.is_null().to_numpy(zero_copy_only=False)].iloc[0]
        raise UserError(f"An edge has the {column.name} {unknown!r}, which the graph does not define.")
    return rows.to_numpy()
