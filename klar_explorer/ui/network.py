"""Draws a picture with pyvis's copy of vis-network, so that nothing is loaded from outside."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import streamlit as st
from pyvis.network import Network

from klar_explorer.drawing.diagram import KNOWN_COLOUR, PREDICTED_COLOUR
from klar_explorer.drawing.picture import Picture
from klar_explorer.ui.text import plain

_BORDER = 2  # pixels
_SCRIPT = (files("klar_explorer.ui") / "network.js").read_text(encoding="utf-8")
_CSS = """
.canvas { position: relative; color: var(--st-text-color);
  border: 1px solid var(--st-border-color); border-radius: 8px; }
.vis-network { outline: none; }
.vis-tooltip { position: absolute; visibility: hidden; max-width: 300px; padding: 4px 8px; font-size: 13px;
  background: var(--st-secondary-background-color); border-radius: 4px; pointer-events: none; }
"""


def show_network(
    picture: Picture,
    *,
    key: str,
    height: int | None = None,
    marked: int | None = None,
    on_click: Callable[[int, bool], None] | None = None,
) -> None:
    """`on_click` gets the node, or a predicted link's candidate, and whether it was marked already."""

    def clicked() -> None:
        if on_click and (click := st.session_state[key].clicked):
            on_click(click["node"], click["again"])

    network, height = to_pyvis(picture), height or picture.height
    component = st.components.v2.component(
        "klar_network",
        html='<div class="canvas" role="img"></div>',
        css=_CSS,
        js=_SCRIPT,
    )
    data = {
        "nodes": network.nodes,
        "edges": network.edges,
        "height": height,
        "description": picture.description,
        "marked": marked,
        "clickable": on_click is not None,
    }
    # Its room is kept while the script loads, or all below it would jump.
    with st.container(height=height + _BORDER, border=False, gap=None):
        # The library is an element of its own that never changes, so the browser is sent it only once.
        st.components.v2.component("klar_vis", js=_library())(key=f"{key}-library")
        component(data=data, key=key, on_clicked_change=clicked)
    keys = [_key(style.glyph, style.colour, kind) for kind, style in picture.legend.items()]
    keys += [_key("───", KNOWN_COLOUR, "known link"), _key("╌╌╌", PREDICTED_COLOUR, "predicted link")]
    st.markdown(" &ensp; ".join(keys))


def to_pyvis(picture: Picture) -> Network:
    network = Network(directed=True)  # undirected, pyvis would drop parallel edges
    for row, node in picture.nodes.items():
        network.add_node(
            row,
            label=node.label,
            title=", ".join(filter(None, [node.name, node.kind, node.id, node.note])),
            shape=node.style.shape,
            color=node.style.colour,
            size=node.size,
            x=node.x,
            y=node.y,
        )
    for edge in picture.edges:
        look: dict[str, Any] = {"color": {"color": edge.colour, "opacity": edge.opacity}, "width": edge.width}
        if edge.predicted:
            look |= {"dashes": [7, 6], "candidate": edge.tail, "label": edge.label}
        if edge.bend:
            turn = "curvedCW" if edge.bend > 0 else "curvedCCW"
            look["smooth"] = {"enabled": True, "type": turn, "roundness": abs(edge.bend)}
        network.add_edge(edge.head, edge.tail, title=edge.statement, arrows="", **look)
    return network


def _key(glyph: str, colour: str, label: str) -> str:
    return f':color[{glyph}]{{foreground="{colour}"}}&nbsp;:small[{plain(label).replace(" ", "&nbsp;")}]'


@cache
def _library() -> str:
    script = (files("pyvis") / "lib" / "vis-9.1.2" / "vis-network.min.js").read_text(encoding="utf-8")
    return f'{script}\ndispatchEvent(new Event("vis-loaded"));\nexport default function () {{}}'
