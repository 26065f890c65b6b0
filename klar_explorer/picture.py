"""How a small subgraph looks, whether on the page or in a file."""

import textwrap
from collections import Counter
from dataclasses import dataclass, field
from os import PathLike
from typing import NamedTuple

import networkx as nx

from kg_core.graph import MAIN_KINDS, Graph
from kg_core.paths import Path

PREDICTED = -1  # in place of a relation
PREDICTED_COLOUR, KNOWN_COLOUR = "#d7191c", "#8a8f98"
_PIXELS_PER_ROW, _MIN_HEIGHT = 42, 300


class Style(NamedTuple):
    colour: str  # Okabe and Ito's
    shape: str  # vis-network's name for it
    marker: str  # matplotlib's
    glyph: str


_MAIN_STYLES = {
    "disease": Style("#E69F00", "diamond", "D", "◆"),
    "drug": Style("#009E73", "square", "s", "■"),
    "gene": Style("#56B4E9", "dot", "o", "●"),
}
_OTHER_SHAPES = (("triangle", "^", "▲"), ("star", "*", "★"), ("triangleDown", "v", "▼"))
_OTHER_COLOURS = ("#CC79A7", "#0072B2", "#B8A800", "#999999")


@dataclass(frozen=True)
class Node:
    id: str
    name: str
    kind: str
    note: str
    label: str
    style: Style
    size: int
    x: float  # from 0 to 1, as is y
    y: float


@dataclass(frozen=True)
class Edge:
    head: int
    tail: int
    relation: str  # its code; empty for a predicted link
    statement: str
    strong: bool
    bend: float
    label: str = ""
    facts: dict[str, str | int | float] = field(default_factory=dict)

    @property
    def predicted(self) -> bool:
        return not self.relation

    @property
    def colour(self) -> str:
        return PREDICTED_COLOUR if self.predicted else KNOWN_COLOUR

    @property
    def opacity(self) -> float:
        return 1 if self.strong else 0.7 if self.predicted else 0.45

    @property
    def width(self) -> float:
        return 2.2 if self.strong else 1


@dataclass(frozen=True)
class Picture:
    description: str
    nodes: dict[int, Node]
    edges: list[Edge]

    @property
    def legend(self) -> dict[str, Style]:
        return dict(sorted({node.kind: node.style for node in self.nodes.values()}.items()))

    def save(self, path: str | PathLike[str]) -> None:
        """The suffix picks the format: png, svg or graphml."""
        from klar_explorer.exports.formats import save_picture  # it imports this module

        save_picture(self, path)

    @property
    def height(self) -> int:
        """In pixels: enough for its fullest column."""
        rows = max(Counter(node.x for node in self.nodes.values()).values(), default=0)
        return max(_MIN_HEIGHT, _PIXELS_PER_ROW * rows)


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
