"""A subgraph that has been laid out, given its labels and styles, and ready to be saved."""

import os
import pathlib
import textwrap
from collections import Counter

import networkx as nx

from kg_core.errors import UserError
from kg_core.graph import MAIN_KINDS, Graph
from kg_core.locations import suffix_of
from kg_core.paths import Path
from klar_explorer.drawing.diagram import Diagram, Edge, Node, Style
from klar_explorer.drawing.graphml import to_graphml
from klar_explorer.file_formats import PICTURE_FORMATS

PREDICTED = -1  # in place of a relation
_MAIN_STYLES = {
    "disease": Style("#E69F00", "diamond", "D", "◆"),
    "drug": Style("#009E73", "square", "s", "■"),
    "gene": Style("#56B4E9", "dot", "o", "●"),
}
_OTHER_SHAPES = (("triangle", "^", "▲"), ("star", "*", "★"), ("triangleDown", "v", "▼"))
_OTHER_COLOURS = ("#CC79A7", "#0072B2", "#B8A800", "#999999")


class Picture(Diagram):
    def render(self, suffix: str) -> bytes:
        if suffix == "graphml":
            return to_graphml(self)
        from klar_explorer.drawing.figure import draw  # matplotlib is slow to import

        return draw(self, suffix)

    def save(self, path: str | os.PathLike[str]) -> None:
        """The suffix picks the format: png, svg or graphml."""
        if (suffix := suffix_of(path)) not in PICTURE_FORMATS:
            raise UserError(f"A picture's file name must end in one of {', '.join(PICTURE_FORMATS)}: {path}.")
        pathlib.Path(path).write_bytes(self.render(suffix))


def picture_of(graph: Graph, drawn: nx.MultiDiGraph, description: str) -> Picture:
    """From nodes with x, y, `main` and `large`, and edges keyed by relation, with `strong`."""
    entities, nodes, edges = graph.entities, {}, []
    for row, place in drawn.nodes(data=True):
        name, kind = entities.names[row], entities.kinds[row]
        label = (
            textwrap.fill(name, width=18, max_lines=4 if place["large"] else 2, placeholder="…")
            if place["main"]
            else name[:26] + "…" * (len(name) > 26)
        )
        nodes[row] = Node(
            id=entities.ids[row],
            name=name,
            kind=kind,
            note=entities.notes[row],
            label=label,
            style=_style(graph, kind),
            size=12 if place["large"] else 7,
            x=place["x"],
            y=place["y"],
        )
    earlier: Counter[frozenset[int]] = Counter()
    for head, tail, relation, own in drawn.edges(keys=True, data=True):
        # Bend all but one of a pair's edges, and any edge that would run through its own column.
        turn = earlier[frozenset((head, tail))] + (nodes[head].x == nodes[tail].x or own.get("arched", False))
        earlier[frozenset((head, tail))] += 1
        bend = 0.12 * turn * (1 if head < tail else -1)
        if relation == PREDICTED:
            statement = (
                f"Predicted, at rank {own['facts']['rank']:,}: {nodes[head].name} and {nodes[tail].name}"
            )
            edges.append(Edge(head, tail, "", statement, own["strong"], bend, own["label"], own["facts"]))
        else:
            statement = Path((head, tail), (relation,)).sentence(graph, details=True)
            edges.append(
                Edge(
                    head,
                    tail,
                    graph.code(relation),
                    statement,
                    own["strong"],
                    bend,
                    facts={**graph.details(head, relation, tail)},
                )
            )
    return Picture(description, nodes, edges)


def _style(graph: Graph, kind: str) -> Style:
    if kind in _MAIN_STYLES:
        return _MAIN_STYLES[kind]
    place = [other for other in graph.entities.kind_names if other not in MAIN_KINDS].index(kind)
    return Style(_OTHER_COLOURS[place % len(_OTHER_COLOURS)], *_OTHER_SHAPES[place % len(_OTHER_SHAPES)])
