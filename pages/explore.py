"""Explore: one query's ranked candidates, in a table and a picture."""

import streamlit as st

from klar_explorer.ui import (
    charts,
    downloads,
    filters,
    frame,
    notices,
    query_picker,
    ranking_view,
    shortlist_view,
    state,
    why,
)

visit = frame.visit()
explorer = visit.explorer
entity = query_picker.pick_query(explorer, visit.search)
lead = st.container()
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    notices.show_heading(explorer, entity)
    question = query_picker.pick_question(explorer, entity)
notes = st.container()
table_column, picture_column = st.columns(2)
toolbar = table_column.container(horizontal=True, vertical_alignment="center")
with toolbar:
    listing = filters.pick_listing(explorer, entity, question, visit.model)
ranking = listing.ranking
with lead:
    notices.warn_of_little_evidence(ranking)
with notes:
    notices.show_track_record(ranking)
    notices.show_filters(listing)

with table_column:
    selected = ranking_view.show_candidates(
        listing, starred=shortlist_view.starred_ids(explorer.shortlist, ranking)
    )
    notices.show_provenance(explorer, ranking)
with toolbar:
    downloads.offer_listing(listing, selected)
with picture_column:
    ranking_view.show_picture(explorer, listing, selected)

if selected is not None:
    st.session_state[state.LAST_SELECTED] = visit.graph_name, entity, selected
    explanation = state.shared_explanation(explorer, entity, selected, ranking)
    with st.container(horizontal=True, vertical_alignment="center"):
        why.show_heading(explanation)
        shortlist_view.offer_star(explorer.shortlist, explanation)
        st.page_link(frame.page_named("explain"), label="Explain it in full")
    why.show_explanation(explanation)
shortlist_view.show_shortlist(explorer.shortlist, visit.graph_name)
ranking_view.show_known_answers(ranking)
charts.preload()
