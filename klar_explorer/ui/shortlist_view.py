"""Starring a candidate, and the shortlist with its notes."""

import hashlib

import streamlit as st

from klar_explorer.explaining.explanation import Explanation
from klar_explorer.exports.tables import file_stem
from klar_explorer.ranking.ranking import Ranking
from klar_explorer.ranking.shortlist import MAX_NOTE_LENGTH, Shortlist, key_of
from klar_explorer.ui.downloads import offer_table
from klar_explorer.ui.tables import table_view


def starred_ids(shortlist: Shortlist, ranking: Ranking) -> set[str]:
    asked = ranking.graph.entities.ids[ranking.entity], ranking.relation_codes
    return {key[2] for key in shortlist.notes() if key[:2] == asked}


def offer_star(shortlist: Shortlist, explanation: Explanation) -> None:
    if explanation.ranking is None:
        return
    first, second = (explanation.graph.entities.ids[own] for own in explanation.pair)
    key = first, explanation.ranking.relation_codes, second
    if (note := shortlist.notes().get(key)) is None:
        st.button(
            "Add to my shortlist", icon=":material/star:", on_click=lambda: shortlist.star(explanation.row)
        )
        return
    box = f"note/{key}/{note}"
    st.text_input(
        "Note",
        note,
        placeholder="On your shortlist. Add a note…",
        icon=":material/star:",
        label_visibility="collapsed",
        max_chars=MAX_NOTE_LENGTH,
        width=380,
        key=box,
        on_change=lambda: shortlist.annotate(key, st.session_state[box]),
    )


def show_shortlist(shortlist: Shortlist, graph_name: str) -> None:
    table = shortlist.table()
    if not (
        panel := st.expander(f"My shortlist ({len(table):,})", key="shortlist", bind="query-params")
    ).open:
        return
    with panel:
        if table.empty:
            st.write("Star a candidate to keep it here, with a note. The shortlist stays on this computer.")
            return
        key = f"shortlist/{hashlib.sha256(repr(shortlist.notes()).encode()).hexdigest()[:16]}"

        def save_notes() -> None:
            for row, edits in st.session_state[key]["edited_rows"].items():
                if "note" in edits:
                    shortlist.annotate(key_of(table.iloc[row]), edits["note"] or "")

        # A placeholder keeps a column of empty notes in the view.
        view, config = table_view(
            table.assign(starred=True, note="-"),
            "starred query_name candidate_name note rank score enrichment caution starred_on checkpoint",
            {"starred": {"meaning": "Untick it to take it off the shortlist."}},
        )
        config["note"] = st.column_config.TextColumn(
            **{name: config["note"][name] for name in ("label", "help", "width")}, max_chars=MAX_NOTE_LENGTH
        )
        edited = st.data_editor(
            view.assign(note=table["note"]),
            column_config=config,
            disabled=[name for name in view if name not in ("starred", "note")],
            hide_index=True,
            key=key,
            on_change=save_notes,
        )
        with st.container(horizontal=True):
            checkpoints = "-".join(table["checkpoint"].unique()[:2])
            offer_table(
                "Export the shortlist", shortlist.table, file_stem(graph_name, checkpoints, "shortlist")
            )
            if len(unticked := table[~edited["starred"]]):
                label = f"Remove the {len(unticked)} unticked, with their notes"
                st.button(label, on_click=shortlist.unstar, args=(unticked,))
