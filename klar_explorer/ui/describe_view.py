"""Candidates for a disease or drug that is not in the graph."""

import gc

import numpy as np
import streamlit as st

from kg_core.arrays import Bools
from kg_core.descriptions import describable_kinds, describing_relations
from klar_explorer.asking.matching import Matches
from klar_explorer.explorer import Explorer
from klar_explorer.ranking.listing import Listing
from klar_explorer.studies.describing import Described
from klar_explorer.ui import downloads, name_input, query_picker, ranking_view, state, why
from klar_explorer.ui.text import plain, small

_FEATURES, _TERM = "features", "term"
_MOST_TERMS = 50_000  # the browser is sent them all


def show_describing(explorer: Explorer) -> None:
    graph = explorer.graph
    kinds = describable_kinds(graph)
    entry, checking = st.columns([2, 3], gap="large")
    with entry:
        sort, naming = st.columns([2, 3])
        kind = sort.selectbox("A new", kinds, key="new", **state.IN_URL)
        name = naming.text_input(
            "Called", placeholder=f"The described {kind}", max_chars=100, key="called", **state.IN_URL
        )
        linked = describing_relations(graph, kind)
        usable = graph.entities.of_kind(*linked)
        _offer_terms(explorer, usable)
        matches = name_input.pick_names(
            explorer,
            "What it is linked to",
            _FEATURES,
            usable,
            placeholder=f"One {' or '.join(linked)} a line",
        )
    with checking:
        if matches is None:
            st.info(
                f"Is your {plain(kind)} not in the graph? List what is known of it, and get ranked "
                f"candidates with no retraining. This graph can use: {plain(', '.join(linked))}."
            )
            return
        name_input.review(matches, _FEATURES)
    if not matches.entities:
        return
    described = _described(
        explorer, matches, (id(explorer), explorer.model("paths").checkpoint), matches.entities, kind, name
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        question = query_picker.pick_from(explorer.questions.menu(kind), "for")
        toolbar = st.container(width="content")
    if matches.unmatched:
        st.warning(plain(f"{matches.shortfall}. The ranking does not use them."))
    listing = Listing(described.ask(question))
    st.markdown(small([*described.remarks(listing.ranking), listing.ranking.caveat, explorer.source.caveat]))
    table_column, picture_column = st.columns(2)
    with table_column:
        selected = ranking_view.show_candidates(listing)
    with picture_column:
        ranking_view.show_picture(explorer, listing, selected)
    with toolbar:
        downloads.offer_listing(listing, selected)
    if selected is not None:
        explanation = described.explain_row(selected, listing.ranking)
        why.show_heading(explanation)
        why.show_explanation(explanation)


def _offer_terms(explorer: Explorer, usable: Bools) -> None:
    """People know their genes' symbols, but seldom an ontology's exact wording."""
    entities = explorer.graph.entities
    terms = np.flatnonzero(usable & ~explorer.directory.main_entities).tolist()
    by_name = {entities.names[row]: row for row in terms}

    def add() -> None:
        term = explorer.directory.handle(by_name[st.session_state[_TERM]])
        st.session_state.update(
            {_FEATURES: f"{st.session_state[_FEATURES].strip()}\n{term}".strip(), _TERM: None}
        )

    if 0 < len(by_name) <= _MOST_TERMS:
        st.selectbox(
            "Look a term up",
            sorted(by_name, key=len),
            index=None,
            placeholder="Type part of a word",
            key=_TERM,
            on_change=add,
        )


@st.cache_resource(max_entries=2, show_spinner="Counting its paths…")  # each holds a copy of the graph
def _described(
    _explorer: Explorer,
    _matches: Matches,
    weights: tuple[int, str],
    features: list[int],
    kind: str,
    name: str,
) -> Described:
    gc.collect()  # or the copies that have made room would linger
    return _explorer.describe(_matches, kind=kind, name=name)
