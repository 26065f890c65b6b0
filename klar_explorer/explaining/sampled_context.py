"""What MuCoS read to score a candidate, in words."""

import numpy as np
import pandas as pd

from kg_core.graph import Graph
from mucos_core.ranker import MucosRanker
from mucos_core.sequences import Role

COLUMNS = ["relation", "part", "id", "name", "linked_by", "density"]
_PARTS = {
    Role.HEAD: "query",
    Role.HEAD_RELATION: "query's relation",
    Role.HEAD_NEIGHBOUR: "query's neighbour",
    Role.RELATION: "relation asked",
    Role.RELATION_ENTITY: "relation's entity",
}


def context_table(
    ranker: MucosRanker, graph: Graph, entity: int, relations: tuple[int, ...], candidate: int
) -> pd.DataFrame:
    """A row for each symbol of each relation's sequence, in the order read."""
    contexts, entities, count = ranker.contexts(graph), graph.entities, len(relations)
    read = ranker.sequences(graph, np.full(count, entity), np.array(relations), np.full(count, candidate))
    rows = []
    for row, role, symbol, links in zip(
        read.rows, read.roles.tolist(), read.symbols.tolist(), read.links, strict=True
    ):
        if (directed := symbol - len(entities)) >= 0:
            own = [graph.code(directed), graph.phrase(directed), "", contexts.relation_densities[directed]]
        else:
            linked_by = "; ".join(map(graph.phrase, np.flatnonzero(links).tolist())) * (role != Role.HEAD)
            own = [entities.ids[symbol], entities.names[symbol], linked_by, contexts.entity_densities[symbol]]
        rows.append([graph.code(relations[row]), _PARTS[role], *own])
    return pd.DataFrame(rows, columns=COLUMNS)


def spell_sequences(context: pd.DataFrame) -> dict[str, str]:
    """Each relation's sequence on one line, with bars between its parts."""
    return {
        str(code): " | ".join(" · ".join(part["name"]) for _, part in own.groupby("part", sort=False))
        for code, own in context.groupby("relation", sort=False)
    }
