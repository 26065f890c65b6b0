"""What every page shares: the menu, and the chosen graph, query and model."""

import gc
from dataclasses import dataclass

import streamlit as st
import torch
from streamlit.navigation.page import StreamlitPage

from kg_core.locations import BUNDLE
from klar_explorer.explorer import Explorer
from klar_explorer.models.checkpoints import NotTrainedError
from klar_explorer.ui import graph_picker, query_picker, state
from klar_explorer.ui.text import as_markdown

_PAGES = {
    "explore": "Explore",
    "explain": "Explain a link",
    "experts": "Expert routing",
    "cases": "Case studies",
    "lists": "Lists",
    "quality": "Model quality",
    "graph": "Your graph",
}
_WITHOUT_A_QUERY = ("cases", "lists", "quality", "graph")
_VISIT = "visit"

gc.freeze()  # the collector need not go over the libraries' million objects again
# A click's products are small, and would wait for a thread whose core the browser has taken.
torch.set_num_threads(max(1, torch.get_num_threads() - 1))


@dataclass(frozen=True)
class Visit:
    graph_name: str
    device: str
    search: str
    model: str | None = None  # None where nothing is trained
    opened: Explorer | None = None

    @property
    def explorer(self) -> Explorer:
        return self.opened or state.shared_explorer(self.graph_name, self.device)


def page_named(name: str) -> StreamlitPage:
    # No icon: Streamlit would fetch it from the internet, for the browser's tab.
    return st.Page(BUNDLE / "pages" / f"{name}.py", title=_PAGES[name], default=name == "explore")


def navigation() -> StreamlitPage:
    return st.navigation([page_named(name) for name in _PAGES], position="top")


def show_header(page: StreamlitPage) -> Visit:
    st.session_state.update(st.session_state.pop(state.NEXT, {}))
    title, graph_column, search_column, options_column = st.columns(
        [3, 2, 5.5, 1.5], vertical_alignment="bottom"
    )
    title.header("KLaR Explorer", anchor=False)
    with graph_column:
        graph_name = graph_picker.pick_graph()
    with search_column:
        search = query_picker.search_box()
    if st.session_state.pop(state.SEARCHED, False) and page.url_path in _WITHOUT_A_QUERY:
        st.switch_page(page_named("explore"))
    options = options_column.popover("Model", width="stretch")
    with options:
        model_slot, device = st.container(), graph_picker.pick_device()
    chosen = Visit(graph_name, device, search)
    if page.url_path != "graph":  # which must work whatever state the chosen graph is in
        explorer = graph_picker.open_explorer(graph_name, device)
        with model_slot:
            chosen = Visit(graph_name, device, search, query_picker.pick_model(explorer), explorer)
    st.session_state[_VISIT] = chosen
    return chosen


def visit() -> Visit:
    """For a page's script to call first."""
    if _VISIT not in st.session_state:
        # A cold server runs a linked page without app.py, until it has seen a call to st.navigation.
        navigation()
        st.rerun()
    found: Visit = st.session_state.pop(_VISIT)
    return found


def show_untrained(error: NotTrainedError) -> None:
    st.info(as_markdown(f"{error} Or train it from here."))
    if st.button("Train it", type="primary"):
        st.session_state[state.NEXT] = {state.STEP: state.TRAIN_TAB}
        st.switch_page(page_named("graph"))
