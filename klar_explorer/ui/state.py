"""The pages' state keys, and the resources that all visitors share."""

import gc
from typing import Any

import streamlit as st

from kg_core.catalogue import revision
from klar_explorer.asking.matching import Matches
from klar_explorer.asking.questions import Question
from klar_explorer.explaining.explanation import Explanation
from klar_explorer.explorer import Explorer
from klar_explorer.ranking.listing import Listing
from klar_explorer.ranking.ranking import Ranking

OPEN_GRAPHS = 4

GRAPH = "graph"
SEARCH = "q"
QUESTION = "ask"
HIDE = "hide"
MODEL = "model"
ORDER = "order"
TOP = "top"
AMONG = "among"
TARGETED = "targeted"
MAX_DEGREE = "max_links"
PICK = "pick"  # the id of the selected candidate
NODE = "node"  # the id of the node last clicked in the picture
OTHER = "to"
THROUGH = "through"
SECOND_QUERY = "beside"
TAB = "tab"
STEP, IMPORT_TAB, TRAIN_TAB = "step", "Import", "Train"
NEXT = "next"  # values for widgets that have been drawn already in this run
DEVICE = "device"
DOWNLOAD_NOW = "download_now"
SEARCHED = "searched"
LAST_SELECTED = "last_selected"

# A widget's value is in the page's address, and is still there after a visit to another page.
IN_URL: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}


def shared_explorer(graph_name: str, device: str) -> Explorer:
    return _explorer(graph_name, device, revision(graph_name))


@st.cache_resource(max_entries=OPEN_GRAPHS, show_spinner="Opening the graph…")
def _explorer(graph_name: str, device: str, written: int) -> Explorer:
    for kept in (_ranking, _listing, _explanation):
        kept.clear()  # or they would keep a graph that has made room for this one
    gc.collect()  # a graph refers to itself, so only this frees it
    return Explorer.open(graph_name, device=device)


def shared_ranking(
    explorer: Explorer,
    entity: int,
    question: Question,
    model: str | None,
    hide: str = "known",
    order: str = "score",
) -> Ranking:
    """Kept, so that a click within one query scores nothing again."""
    chosen = explorer.model(model)
    # A retrained model is a new object, and a kept ranking stops an old one's id from being reused.
    weights = [id(own) for own in (chosen, *explorer.models.trained_parts().values())]
    return _ranking(explorer, weights, entity, question, chosen.name, hide, order)


@st.cache_resource(max_entries=12, show_spinner=False)
def _ranking(
    _explorer: Explorer,
    weights: list[int],
    entity: int,
    question: Question,
    model: str,
    hide: str,
    order: str,
) -> Ranking:
    return _explorer.ask(entity, question, model=model, hide=hide, order=order, compare=True)


def shared_listing(
    ranking: Ranking, top: int, among: Matches | None, targeted: bool, max_degree: int | None
) -> Listing:
    return _listing(ranking, among, (id(ranking), id(among)), top, targeted, max_degree)


@st.cache_resource(max_entries=4, show_spinner=False)
def _listing(
    _ranking: Ranking,
    _among: Matches | None,
    ids: tuple[int, int],
    top: int,
    targeted: bool,
    max_degree: int | None,
) -> Listing:
    return Listing(_ranking, top, _among, targeted, max_degree)


def shared_explanation(
    explorer: Explorer, entity: int, other: int, ranking: Ranking | None, through: int | None = None
) -> Explanation:
    return _explanation(explorer, ranking, (id(explorer.graph), id(ranking)), entity, other, through)


@st.cache_resource(max_entries=8, show_spinner=False)
def _explanation(
    _explorer: Explorer,
    _ranking: Ranking | None,
    ids: tuple[int, int],
    entity: int,
    other: int,
    through: int | None,
) -> Explanation:
    return _explorer.explain_rows(entity, other, _ranking, through)


def search_for(text: str) -> None:
    st.session_state.update({SEARCH: text, PICK: "", NODE: ""})


def go_to(graph_name: str, search: str) -> None:
    """For a button that opens a query in another graph, beside which the graph's terms are shown."""
    search_for(search)
    st.session_state.update({GRAPH: graph_name, DOWNLOAD_NOW: True})
