"""Explain a link: any two entities, with what drove the score kept apart from what is only context."""

import streamlit as st

from klar_explorer.ui import frame, link_view, notices, query_picker, second_opinion, shortlist_view, state
from klar_explorer.ui.text import plain, small

visit = frame.visit()
explorer, names = visit.explorer, visit.explorer.graph.entities.names
entity = query_picker.pick_query(explorer, visit.search)
other_column, relation_column, through_column = st.columns(3)
with other_column:
    text, other = link_view.pick_other(explorer, entity, visit.model)
with through_column:
    via = query_picker.entity_box(
        "Only paths through", state.THROUGH, "Any node, such as a gene or a pathway"
    )
if text:
    other = query_picker.settle(explorer, text, state.OTHER)
through = query_picker.settle(explorer, via, state.THROUGH, any_kind=True) if via else None
if other is None:
    st.stop()
with relation_column:
    question = query_picker.pick_relation(explorer, entity, other)
ranking = state.shared_ranking(explorer, entity, question, visit.model) if question else None
explanation = state.shared_explanation(explorer, entity, other, ranking, through)

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader(plain(f"{names[entity]} and {names[other]}"), anchor=False, width="content")
    st.link_button("Search PubMed", explanation.pubmed_search, icon=":material/open_in_new:")
    shortlist_view.offer_star(explorer.shortlist, explanation)
if ranking:
    notices.warn_of_little_evidence(ranking)
link_view.show_ranks(explanation)
if ranking:
    st.markdown(small([ranking.opinion_caveat, ranking.caveat, explorer.source.caveat]))

link_view.show_score(explanation)
counted = link_view.show_counted_paths(explanation)
picture = st.container()
context = link_view.show_context(explanation)
with picture:
    link_view.show_picture(explanation, counted, context)
link_view.show_sources(explanation)
link_view.show_klar_reading(explanation)
second_opinion.show_second_opinion(explorer, explanation)
