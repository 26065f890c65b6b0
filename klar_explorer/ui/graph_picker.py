"""Choosing a graph, and downloading one that is not here yet."""

import streamlit as st

from kg_core.catalogue import graph_source, is_installed, summaries
from kg_core.device import available_devices, choose_device
from kg_core.downloads import download
from klar_explorer.asking.lookup import Sighting
from klar_explorer.explorer import Explorer
from klar_explorer.ui import state
from klar_explorer.ui.text import plain


def pick_graph() -> str:
    graphs = summaries()
    return st.selectbox(
        "Graph",
        list(graphs),
        key=state.GRAPH,
        bind="query-params",
        help="\n".join(f"- **{plain(name)}**: {plain(summary)}" for name, summary in graphs.items()),
    )


def pick_device() -> str:
    default = str(choose_device())
    devices = list(dict.fromkeys([default, *available_devices()]))
    return st.selectbox("Run the model on", devices, key=state.DEVICE)


def open_explorer(name: str, device: str) -> Explorer:
    """Stops the page at an offer to download if the graph is not installed."""
    requested = st.session_state.pop(state.DOWNLOAD_NOW, False)
    if not is_installed(name):
        source = graph_source(name)
        st.info(f"**{name} is not downloaded yet.** {source.summary}")
        show_terms(name)
        if not (st.button(f"Download {name}", type="primary") or requested):
            st.stop()
        with st.empty():

            def report(stage: str, done: int, total: int, note: str = "") -> None:
                st.progress(done / total, text=plain(stage))

            download(source.missing_files(), progress=report)
        st.rerun()
    return state.shared_explorer(name, device)


def show_terms(name: str) -> None:
    source = graph_source(name)
    st.caption(plain(f"Source of {name}: {source.credit} Terms of use: {source.terms}"))


def offer_graphs(sightings: list[Sighting]) -> None:
    """A button for each other graph that has the entity."""
    with st.container(horizontal=True):
        for sighting in sightings:
            name = sighting.graph
            label = f"Open it in {name}" if is_installed(name) else f"Download {name} and open it there"
            st.button(label, type="primary", on_click=state.go_to, args=(name, sighting.search))
    for sighting in sightings:
        if not is_installed(sighting.graph):
            show_terms(sighting.graph)
