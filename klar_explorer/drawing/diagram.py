"""How a small subgraph looks, whether on the page or in a file."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

PREDICTED_COLOUR, KNOWN_COLOUR = "#d7191c", "#8a8f98"
_PIXELS_PER_ROW, _MIN_HEIGHT = 42, 300


class Style(NamedTuple):
    colour: str  # Okabe and Ito's
    shape: str  # vis-network's name for it
    marker: str  # matplotlib's
    glyph: str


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
class Diagram:
    description: str
    nodes: dict[int, Node]
    edges: list[Edge]

    @property
    def legend(self) -> dict[str, Style]:
        return dict(sorted({node.kind: node.style for node in self.nodes.values()}.items()))

    @property
    def height(self) -> int:
        """In pixels: enough for its fullest column."""
        rows = max(Counter(node.x for node in self.nodes.values()).values(), default=0)
        return max(_MIN_HEIGHT, _PIXELS_PER_ROW * rows)
