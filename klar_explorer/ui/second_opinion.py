"""MuCoS on the page: the context that it read, and the relation that it would give a pair."""

import streamlit as st

from kg_core.errors import UserError
from klar_explorer.explaining.explanation import Explanation
from klar_explorer.explaining.relating import RELATING_MEANING, relating_track_record
from klar_explorer.explorer import Explorer
from klar_explorer.ui.tables import show_table
from klar_explorer.ui.text import as_markdown, plain


def show_second_opinion(explorer: Explorer, explanation: Explanation) -> None:
    if explanation.context.empty:
        return
    st.subheader("MuCoS's second opinion", anchor=False, divider="violet")
    context, relations = st.columns(2, gap="large")
    with context:
        _show_context(explanation)
    with relations:
        _show_relations(explorer, explanation)


def _show_context(explanation: Explanation) -> None:
    st.markdown(
        "**What MuCoS read**",
        help="MuCoS reads the query, its relations and its best connected neighbours, then the relation "
        "asked about and that relation's best connected entities. It knows the query's other links only as "
        "far as it learned them in training.",
    )
    code, *others = explanation.sequences
    if others:
        asked = explanation.context.query("part == 'relation asked'").set_index("relation")["name"]
        code = st.radio(
            "Relation asked",
            [code, *others],
            format_func=lambda own: plain(f"{asked[own]} ({own})"),
            horizontal=True,
            label_visibility="collapsed",
        )
    context = explanation.context.sort_values(
        "part", key=lambda part: part != "query's neighbour", kind="stable"
    )
    name = {"name": {"meaning": "An entity or a relation.", "width": 190}}
    show_table(context[context["relation"] == code], "part name density linked_by", name, height=320)
    with st.expander("The sequence, as one line"):
        st.text(explanation.sequences[code])


def _show_relations(explorer: Explorer, explanation: Explanation) -> None:
    st.markdown("**Which relation would link these two?**")
    try:
        table = explorer.relate(explanation.query.id, explanation.candidate.id)
    except UserError as error:
        st.info(as_markdown(str(error)))
        return
    if len(table) == 1:
        known = "The graph has it." if table["known"][0] else "That is no evidence that they are linked."
        lead = "This graph has only one relation for such a pair, which would read:"
        st.markdown(plain(f"{lead} “{table['statement'][0]}” {known}"))
        return
    show_table(table, "statement probability types_probability known")
    st.caption(f"{RELATING_MEANING} {relating_track_record(explorer.model('mucos'))}")
