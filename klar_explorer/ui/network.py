"""Draws the local subgraph with pyvis's copy of vis-network, so that nothing is loaded from outside."""

import textwrap
from functools import cache
from importlib.resources import files
from typing import Any

import networkx as nx
import streamlit as st
from pyvis.network import Network

from kg_core.graph import MAIN_KINDS, Graph
from kg_core.paths import Path
from klar_explorer.subgraph import CANDIDATE, PREDICTED, QUERY
from klar_explorer.ui.text import plain

PREDICTED_COLOUR = "#d7191c"
_KNOWN_COLOUR = "#8a8f98"
# Okabe and Ito's colours, each with a vis-network shape and that shape's glyph for the legend.
_MAIN_STYLES = {
    "disease": ("#E69F00", "diamond", "◆"),
    "drug": ("#009E73", "square", "■"),
    "gene": ("#56B4E9", "dot", "●"),
}
_OTHER_SHAPES = (("triangle", "▲"), ("star", "★"), ("triangleDown", "▼"))
_OTHER_COLOURS = ("#CC79A7", "#0072B2", "#F0E442", "#999999")
_COLUMN_X = (0.09, 0.34, 0.62, 0.88)
_CSS = """
.canvas { position: relative; color: var(--st-text-color);
  border: 1px solid var(--st-border-color); border-radius: 8px; }
.vis-tooltip { position: absolute; visibility: hidden; max-width: 300px; padding: 4px 8px; font-size: 13px;
  background: var(--st-secondary-background-color); border-radius: 4px; pointer-events: none; }
"""


def show_network(graph: Graph, drawn: nx.MultiDiGraph, *, selected: int, height: int) -> None:
    network = to_pyvis(graph, drawn, selected=selected)
    description = f"The query's candidates and their paths, with {graph.entities.names[selected]} selected"
    component = st.components.v2.component(
        "klar_network", html='<div class="canvas" role="img"></div>', css=_CSS, js=_script()
    )
    component(
        data={"nodes": network.nodes, "edges": network.edges, "height": height, "description": description}
    )
    keys = []
    for kind in sorted({graph.entities.kinds[node] for node in drawn}):
        colour, _, glyph = _style(graph, kind)
        keys.append(_key(glyph, colour, kind))
    keys += [_key("───", _KNOWN_COLOUR, "known link"), _key("╌╌╌", PREDICTED_COLOUR, "predicted link")]
    st.markdown(" &ensp; ".join(keys))


def to_pyvis(graph: Graph, drawn: nx.MultiDiGraph, *, selected: int) -> Network:
    entities = graph.entities
    network = Network(directed=True)  # undirected, pyvis would drop parallel edges
    for node, place in drawn.nodes(data=True):
        colour, shape, _ = _style(graph, entities.kinds[node])
        network.add_node(
            node,
            label=_label(entities.names[node], place["column"]),
            title=", ".join(
                filter(
                    None,
                    [entities.names[node], entities.kinds[node], entities.ids[node], entities.notes[node]],
                )
            ),
            shape=shape,
            color=colour,
            size=12 if place["column"] == QUERY or node == selected else 7,
            x=_COLUMN_X[place["column"]],
            y=place["height"] * 0.97,
        )
    for head, tail, relation, chosen in drawn.edges(keys=True, data="selected"):
        look = _edge_look(graph, head, relation, tail, chosen)
        # Bend all but one of a pair's edges, and any edge that would run through its own column.
        turn = sum({edge["from"], edge["to"]} == {head, tail} for edge in network.edges)
        if turn := turn + (drawn.nodes[head]["column"] == drawn.nodes[tail]["column"]):
            look["smooth"] = {
                "enabled": True,
                "type": "curvedCW" if head < tail else "curvedCCW",
                "roundness": 0.12 * turn,
            }
        network.add_edge(head, tail, width=2.2 if chosen else 1, arrows="", **look)
    return network


def _label(name: str, column: int) -> str:
    if column in (QUERY, CANDIDATE):  # these have room for several lines, but lie near the edge
        return textwrap.fill(name, width=18, max_lines=4 if column == QUERY else 2, placeholder="…")
    return name if len(name) <= 27 else name[:26] + "…"


def _edge_look(graph: Graph, head: int, relation: int, tail: int, chosen: bool) -> dict[str, Any]:
    opacity = 1 if chosen else 0.45
    if relation == PREDICTED:
        title = f"Predicted: {graph.entities.names[head]} and {graph.entities.names[tail]}"
        return {
            "dashes": [7, 6],
            "color": {"color": PREDICTED_COLOUR, "opacity": max(opacity, 0.7)},
            "title": title,
        }
    title = Path((head, tail), (relation,)).sentence(graph, details=True)
    return {"color": {"color": _KNOWN_COLOUR, "opacity": opacity}, "title": title}


def _style(graph: Graph, kind: str) -> tuple[str, str, str]:
    if kind in _MAIN_STYLES:
        return _MAIN_STYLES[kind]
    place = [other for other in graph.entities.kind_names if other not in MAIN_KINDS].index(kind)
    return _OTHER_COLOURS[place % len(_OTHER_COLOURS)], *_OTHER_SHAPES[place % len(_OTHER_SHAPES)]


def _key(glyph: str, colour: str, label: str) -> str:
    return f':color[{glyph}]{{foreground="{colour}"}}&nbsp;:small[{plain(label).replace(" ", "&nbsp;")}]'


@cache
def _script() -> str:
    library = files("pyvis") / "lib" / "vis-9.1.2" / "vis-network.min.js"
    return "\n".join(
        part.read_text(encoding="utf-8") for part in (library, files("klar_explorer.ui") / "network.js")
    )
