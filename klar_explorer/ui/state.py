"""The page's state keys, and the resources that all visitors share."""

import streamlit as st

from klar_explorer.explorer import Explorer

GRAPH = "graph"
SEARCH = "q"
HIDE = "hide"
MODEL = "model"
ORDER = "order"
TOP = "top"
DEVICE = "device"
DOWNLOAD_NOW = "download_now"


@st.cache_resource(max_entries=3, show_spinner="Opening the graph…")
def shared_explorer(graph_name: str, device: str) -> Explorer:
    return Explorer.open(graph_name, device=device)


def go_to(graph_name: str, search: str) -> None:
    """For a button that opens a query in another graph, beside which the graph's terms are shown."""
    st.session_state.update({GRAPH: graph_name, SEARCH: search, DOWNLOAD_NOW: True})
