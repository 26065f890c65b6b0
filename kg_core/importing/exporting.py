"""A graph as tables that import to the same graph. Parquet, so that no spreadsheet changes a name."""

from pathlib import Path

import pandas as pd

from kg_core.archive import replacing
from kg_core.errors import UserError
from kg_core.graph import Graph, Part
from kg_core.importing.draft import wordings_of
from kg_core.importing.layout import RELATIONS


def export_graph(graph: Graph, folder: Path) -> list[Path]:
    """The edges, the nodes and the relations."""
    entities, (heads, relations, tails) = graph.entities, graph.edges.T
    edges = pd.DataFrame(
        {
            "head": pd.Categorical.from_codes(heads, entities.ids),
            "relation": pd.Categorical.from_codes(relations, list(graph.relation_index)),
            "tail": pd.Categorical.from_codes(tails, entities.ids),
            "split": pd.Categorical.from_codes(graph.parts, [part.name.lower() for part in Part]),
        }
    )
    if graph.edge_details:
        details = pd.DataFrame(graph.edge_details.values(), pd.MultiIndex.from_tuples(graph.edge_details))
        edges = edges.join(details.reindex(pd.MultiIndex.from_arrays(graph.edges.T)).reset_index(drop=True))
    nodes = pd.DataFrame(
        {"id": entities.ids, "name": entities.names, "type": entities.kinds, "caution": entities.notes}
    )
    # A bar after each, so that a semicolon in one is not taken to split it.
    for column in ("synonyms", "aliases"):
        nodes[column] = ["".join(f"{item}|" for item in own) for own in getattr(entities, column)]
    wordings = [[own.code, own.forward, own.backward, question] for own, question in wordings_of(graph)]
    tables = {
        "edges": edges,
        "nodes": nodes,
        "relations": pd.DataFrame(wordings, columns=list(RELATIONS.headings), dtype=str),
    }
    paths = [folder / f"{graph.name}-{name}.parquet" for name in tables]
    if taken := [path for path in paths if path.exists()]:
        raise UserError(f"{taken[0]} is there already. Choose another folder.")
    for path, table in zip(paths, tables.values(), strict=True):
        with replacing(path) as scratch:
            table.to_parquet(scratch, index=False)
    return paths
