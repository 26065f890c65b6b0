"""A pair's metapaths, paths and edges as tables of sentences."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kg_core.builtin.source import GraphSource
from kg_core.graph import Graph
from kg_core.metapaths import Metapath
from kg_core.paths import Path
from klar_explorer.ranking.breakdown import Term
from klar_explorer.ranking.ranking import Ranking

_SHARE_COLUMNS = ["model", "relation", "metapath", "meaning", "best_path", "share"]
_DETAILS = ("action", "affinity", "pubmed")


def share_table(ranking: Ranking | None, candidate: int) -> pd.DataFrame:
    """Largest first, without the metapaths that do not join the pair."""
    if ranking is None:
        return pd.DataFrame(columns=_SHARE_COLUMNS).astype({"share": float})
    graph, target = ranking.graph, np.array([candidate])

    def describe(term: Term) -> list[str]:
        if term.metapath is None:
            return ["", "", ""]
        path = ranking.breakdown.paths_of(term, target).get(candidate)
        sentence = path.sentence(graph, details=True) if path else ""
        return [term.metapath.code(graph), term.metapath.describe(graph, ranking.entity), sentence]

    shares = zip(ranking.breakdown.terms, ranking.breakdown.shares_of(target)[:, 0].tolist(), strict=True)
    rows = [
        [term.model, graph.code(term.relation), *describe(term), share]
        for term, share in sorted(shares, key=lambda pair: -pair[1])
        if share or term.metapath is None
    ]
    return pd.DataFrame(rows, columns=_SHARE_COLUMNS)


def path_table(graph: Graph, paths: Sequence[Path]) -> pd.DataFrame:
    rows = [
        [
            path.sentence(graph, details=True),
            int(graph.adjacency.degrees[list(path.entities[1:-1])].max(initial=0)),
            Metapath(tuple(path.relations)).code(graph),
        ]
        for path in paths
    ]
    return pd.DataFrame(rows, columns=["path", "hub_degree", "metapath"])


def source_table(graph: Graph, source: GraphSource, paths: Sequence[Path]) -> pd.DataFrame:
    edges = {graph.as_stored(*step): step for path in paths for step in path.steps}
    rows = [
        [
            Path((start, end), (directed,)).sentence(graph),
            graph.code(directed),
            graph.details(start, directed, end).get("origin") or source.origin(graph.code(directed)),
            *(graph.details(start, directed, end).get(key, "") for key in _DETAILS),
        ]
        for start, directed, end in edges.values()
    ]
    return pd.DataFrame(rows, columns=["statement", "relation", "source", *_DETAILS])


def describe_link(graph: Graph, link: Path) -> str:
    details, labels = graph.details(*link.steps[0]), {"affinity": "Affinity", "pubmed": "PubMed"}
    sources = [
        f" {label}: {details[key].replace('|', ', ')}." for key, label in labels.items() if details.get(key)
    ]
    return link.sentence(graph, details=True) + "".join(sources)
