"""Chooses and lays out the small part of the graph that is drawn."""

from collections.abc import Sequence
from statistics import fmean

import networkx as nx
import numpy as np

from kg_core.graph import Graph
from kg_core.path_finder import PathFinder
from kg_core.paths import Path
from klar_explorer.ranking import Ranking

QUERY, NEAR, FAR, CANDIDATE = range(4)  # the columns, from left to right
PREDICTED = -1  # in place of a relation
MAX_PER_COLUMN = 12
CANDIDATES_DRAWN = 8
_PATHS_FOR_SELECTED = 5
_PATHS_FOR_OTHERS = 2
_MIN_NEIGHBOURS = 5


def local_subgraph(ranking: Ranking, finder: PathFinder, *, top: int, selected: int) -> nx.MultiDiGraph:
    """The query, its best candidates and their connecting paths, with the selected candidate's first.

    Nodes have a column and a height from 0 to 1. An edge's key is its relation, or PREDICTED.
    """
    graph, query = ranking.graph, ranking.entity
    candidates = list(dict.fromkeys([*ranking.shown[: min(top, CANDIDATES_DRAWN)].tolist(), selected]))
    drawn = nx.MultiDiGraph()
    drawn.add_node(query, column=QUERY, height=0.5)
    for place, candidate in enumerate(candidates):
        drawn.add_node(candidate, column=CANDIDATE, height=(place + 0.5) / len(candidates))
        if not ranking.known[candidate]:
            drawn.add_edge(query, candidate, key=PREDICTED, selected=candidate == selected)
        for relation in ranking.direct_links(candidate):
            _add_path(drawn, graph, Path((query, candidate), (relation,)), selected=candidate == selected)

    def paths_to(candidate: int, limit: int) -> list[Path]:
        """Those that raised its score, and then context."""
        found = [*ranking.breakdown.leading_paths(candidate, limit), *finder.paths_to(candidate, limit=limit)]
        return list(dict.fromkeys(found))[:limit]

    for path in paths_to(selected, _PATHS_FOR_SELECTED):
        _add_path(drawn, graph, path, selected=True)
    others = [paths_to(candidate, _PATHS_FOR_OTHERS) for candidate in candidates if candidate != selected]
    for turn in range(_PATHS_FOR_OTHERS):
        for paths in others:
            for path in paths[turn : turn + 1]:
                _add_path(drawn, graph, path, selected=False)
    # Where few paths exist, still show what is known of the query.
    _, relations, neighbours = graph.adjacency.neighbours(np.array([query]))
    for relation, neighbour in zip(relations.tolist(), neighbours.tolist(), strict=True):
        if len(_column(drawn, NEAR)) < _MIN_NEIGHBOURS and neighbour not in drawn:
            _add_path(drawn, graph, Path((query, neighbour), (relation,)), selected=False)
    for column in (FAR, NEAR):
        _untangle(drawn, _column(drawn, column))
    return drawn


def _column(drawn: nx.MultiDiGraph, column: int) -> list[int]:
    return [node for node, own in drawn.nodes(data="column") if own == column]


def _add_path(drawn: nx.MultiDiGraph, graph: Graph, path: Path, *, selected: bool) -> None:
    """Add the whole path, or none of it if a column is full."""
    new = {node: column for column, node in enumerate(path.entities) if node not in drawn}
    if any(len(_column(drawn, column)) >= MAX_PER_COLUMN for column in new.values()):
        return
    drawn.add_nodes_from((node, {"column": column}) for node, column in new.items())
    for source, directed, target in path.steps:
        reverse = int(graph.reverse[directed])
        relation, head, tail = min((directed, source, target), (reverse, target, source))  # as stored
        if selected or not drawn.has_edge(head, tail, relation):
            drawn.add_edge(head, tail, key=relation, selected=selected)


def _untangle(drawn: nx.MultiDiGraph, nodes: Sequence[int]) -> None:
    """Space the nodes evenly, in the order of the nodes to their right that they lead to."""

    def pull(node: int) -> float:
        linked = [drawn.nodes[other] for other in nx.all_neighbors(drawn, node)]
        return fmean(
            [other["height"] for other in linked if other["column"] > drawn.nodes[node]["column"]] or [1]
        )

    for place, node in enumerate(sorted(nodes, key=pull)):
        drawn.nodes[node]["height"] = (place + 0.5) / len(nodes)
