"""Lays a small subgraph out in columns, from left to right."""

from collections.abc import Sequence
from statistics import fmean

import networkx as nx

from kg_core.graph import Graph
from kg_core.paths import Path
from klar_explorer.drawing.picture import PREDICTED, Picture, picture_of

FOUR_COLUMNS = (0.09, 0.34, 0.62, 0.88)
NEAR, FAR, END = 1, 2, 3  # paths start in column 0
_PARALLEL_LINKS = 3


class Sketch:
    def __init__(self, graph: Graph, *, columns: Sequence[float] = FOUR_COLUMNS, rows: int = 12) -> None:
        self._graph, self._columns, self._rows = graph, columns, rows
        self._drawn = nx.MultiDiGraph()

    def __contains__(self, node: int) -> bool:
        return node in self._drawn

    def place(self, nodes: Sequence[int], column: int, *, large: Sequence[int] = ()) -> None:
        """The nodes that the picture is about, from top to bottom."""
        self._drawn.add_nodes_from(nodes, column=column, main=True, large=False)
        self._drawn.add_nodes_from(large, large=True)
        self._spread(nodes)

    def predict(self, query: int, candidate: int, *, strong: bool, label: str = "", **facts: float) -> None:
        # A level link would run through the middle of any column with an odd number of nodes.
        level = len(self.column(0)) == len(self.column(END)) == 1
        self._drawn.add_edge(
            query, candidate, key=PREDICTED, strong=strong, label=label, facts=facts, arched=level
        )

    def link(self, source: int, target: int, *, strong: bool) -> None:
        """The known links between two nodes that are placed."""
        for relation in self._graph.links_between(source, target)[:_PARALLEL_LINKS]:
            self.add(Path((source, target), (relation,)), strong=strong)

    def add(self, path: Path, *, strong: bool, from_right: bool = False) -> None:
        """The whole path, or none of it if a column is full."""
        columns = range(len(self._columns))[:: -1 if from_right else 1]
        new = {node: column for column, node in zip(columns, path.entities, strict=False) if node not in self}
        if any(len(self.column(column)) >= self._rows for column in new.values()):
            return
        for node, column in new.items():
            self._drawn.add_node(node, column=column, main=False, large=False)
        for step in path.steps:
            head, relation, tail = self._graph.as_stored(*step)
            if strong or not self._drawn.has_edge(head, tail, relation):
                self._drawn.add_edge(head, tail, key=relation, strong=strong)

    def column(self, column: int) -> list[int]:
        return [node for node, own in self._drawn.nodes(data="column") if own == column]

    def finish(self, description: str) -> Picture:
        for column in (FAR, NEAR, *range(END + 1, len(self._columns) - 1)):
            self._spread(sorted(self.column(column), key=self._pull))
        return picture_of(self._graph, self._drawn, description)

    def _pull(self, node: int) -> float:
        """The mean height of the nodes already spread that it leads to, which keeps edges from crossing."""
        linked = [self._drawn.nodes[other] for other in nx.all_neighbors(self._drawn, node)]
        return fmean([other["y"] for other in linked if "y" in other and other["column"]] or [1])

    def _spread(self, nodes: Sequence[int]) -> None:
        for place, node in enumerate(nodes):
            own = self._drawn.nodes[node]
            own.update(x=self._columns[own["column"]], y=0.97 * (place + 0.5) / len(nodes))
