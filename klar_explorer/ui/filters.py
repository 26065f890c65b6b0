"""The controls above a ranking: its order, what is hidden, and the filters."""

from dataclasses import dataclass

import streamlit as st

from klar_explorer.asking.matching import Matches
from klar_explorer.asking.questions import Question
from klar_explorer.explorer import Explorer
from klar_explorer.ranking.listing import Listing
from klar_explorer.ranking.standings import HIDE_CHOICES, ORDER_CHOICES
from klar_explorer.ranking.targeting import TARGETING_CAVEAT
from klar_explorer.ui import name_input, state

_HIDE_LABELS = {"known": "Known answers", "linked": "Anything directly linked", "none": "Nothing"}
_ORDER_LABELS = {"score": "Most likely", "specific": "Specific to this query"}


@dataclass(frozen=True)
class _Filters:
    hide: str
    top: int
    among: Matches | None
    targeted: bool
    max_degree: int | None


def pick_listing(explorer: Explorer, entity: int, question: Question, model: str | None) -> Listing:
    order = "score" if model == "degree" else _pick_order()
    with st.popover("Filter", icon=":material/filter_list:"):
        chosen = _pick_filters(explorer, question)
    ranking = state.shared_ranking(explorer, entity, question, model, chosen.hide, order)
    return state.shared_listing(ranking, chosen.top, chosen.among, chosen.targeted, chosen.max_degree)


def clear_filters() -> None:
    st.session_state.update({state.AMONG: "", state.TARGETED: False, state.MAX_DEGREE: None})


def _pick_order() -> str:
    return st.radio(
        "Order",
        ORDER_CHOICES,
        format_func=_ORDER_LABELS.__getitem__,
        horizontal=True,
        label_visibility="collapsed",
        key=state.ORDER,
        **state.IN_URL,
    )


def _pick_filters(explorer: Explorer, question: Question) -> _Filters:
    listed, others = st.container(width=640).columns([3, 2], gap="medium")
    with listed:
        answers = explorer.graph.entities.of_kind(*question.answer_kinds)
        among = name_input.pick_names(
            explorer,
            "Only the candidates on my list",
            state.AMONG,
            answers,
            placeholder="One name or id a line",
        )
        if among:
            name_input.review(among, state.AMONG, rows=4)
    with others:
        targeted = question.answer_kinds == ("gene",) and st.checkbox(
            "Only genes that a drug targets", key=state.TARGETED, help=TARGETING_CAVEAT, **state.IN_URL
        )
        max_degree = st.number_input(
            "No hubs with more links than",
            min_value=0,
            value=None,
            step=50,
            placeholder="No limit",
            key=state.MAX_DEGREE,
            help="A hub is linked to so much that it comes up for many queries. See the Links column.",
            **state.IN_URL,
        )
        hide = st.radio(
            "Hide from the ranking",
            HIDE_CHOICES,
            format_func=_HIDE_LABELS.__getitem__,
            key=state.HIDE,
            help="A known answer is one that the graph already gives to this question.",
            **state.IN_URL,
        )
        top = st.number_input(
            "Candidates to list",
            min_value=1,
            max_value=50_000,
            value=50,
            step=50,
            key=state.TOP,
            **state.IN_URL,
        )
    return _Filters(hide, top, among, targeted, max_degree)
