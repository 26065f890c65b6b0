"""The ranked table and its picture, which select the same candidate, and the known answers."""

import hashlib
from collections.abc import Collection

import pandas as pd
import streamlit as st

from klar_explorer.drawing.subgraph import listing_picture
from klar_explorer.explorer import Explorer
from klar_explorer.ranking.evidence import counted
from klar_explorer.ranking.listing import Listing
from klar_explorer.ranking.ranking import Ranking
from klar_explorer.ui import address, state
from klar_explorer.ui.network import show_network
from klar_explorer.ui.tables import show_table
from klar_explorer.ui.text import plain

HEIGHT = 504
_FIGURES = "score enrichment agreement klar_rank mucos_rank paths_rank degree_rank degree percentile"


def show_candidates(listing: Listing, *, starred: Collection[str] = (), height: int = HEIGHT) -> int | None:
    """Returns the selected candidate, which is the first until the user picks another."""
    table, ranking = listing.table, listing.ranking
    ids, pick = table["candidate_id"].tolist(), address.recall(state.PICK)
    address.publish(state.PICK, pick if pick in ids else "")
    if not ids:
        advice = "Loosen or clear the filters." if listing.filters else "Hide less, under Filter."
        st.info(f"No candidate is left to list. {advice}")
        return None
    row = ids.index(pick) if pick in ids else 0
    key = f"ranking/{hashlib.sha256(listing.candidates.tobytes()).hexdigest()[:16]}"
    wanted = {"selection": {"rows": [row]}}
    if key in st.session_state and st.session_state[key]["selection"]["rows"] != [row]:
        st.session_state[key] = wanted

    def select() -> None:
        rows = st.session_state[key]["selection"]["rows"]
        st.session_state.update({state.PICK: ids[rows[0]] if rows else "", state.NODE: ""})

    show_table(
        table.assign(starred=["★" * (own in starred) for own in ids]),
        f"starred rank candidate_name {_columns(table, ranking, drugs_first=listing.targeted)}",
        {"agreement": {"format": f"%d of {len(ranking.compared)}"}},
        height=height,
        on_select=select,
        selection_mode=["single-row-required"],
        selection_default=wanted,
        key=key,
    )
    return int(listing.candidates[row])


def show_picture(explorer: Explorer, listing: Listing, selected: int | None) -> None:
    """A click selects a node, and a second click makes it the query."""
    picture, ids = listing_picture(listing, selected), explorer.graph.entities.ids
    # A described entity is not one of the graph's, and the query is explored already.
    rows = {node.id: row for row, node in picture.nodes.items() if row != listing.ranking.entity}
    marked = rows.get(address.recall(state.NODE))
    address.publish(state.NODE, "" if marked is None else ids[marked])

    def explore(row: int) -> None:
        state.search_for(explorer.directory.handle(row))
        st.session_state[state.SEARCHED] = True

    def clicked(row: int, again: bool) -> None:
        if row not in rows.values():
            return
        if again:
            explore(row)
            return
        st.session_state[state.NODE] = ids[row]
        if row in listing.candidates:
            st.session_state[state.PICK] = ids[row]

    show_network(picture, key="candidates", height=HEIGHT, marked=marked, on_click=clicked)
    if (start := selected if marked is None else marked) is not None:
        with st.container(horizontal=True, vertical_alignment="center"):
            label = plain(f"Explore from {picture.nodes[start].name}")
            st.button(label, icon=":material/arrow_forward:", on_click=explore, args=(start,))
            st.caption("Click a node or a red link to select it, and again to explore from there.")


def show_known_answers(ranking: Ranking) -> None:
    known = counted(int(ranking.known[ranking.ordered].sum()), "known answer").capitalize()
    label = f"{known}; {ranking.hidden_count or 'none'} hidden from the ranking"
    if not (panel := st.expander(label, key="known", bind="query-params")).open:
        return
    with panel:
        if (table := ranking.known_answers()).empty:
            st.write("The graph has no answer to this question yet.")
            return
        st.caption(
            "Positive controls. The model was trained on most of these, so they should rank high; "
            "those that were held out are the fair test."
        )
        status = table["in_training"].map({True: "trained on", False: "held out"})
        show_table(
            table.assign(status=status.where(table["known"], "other link")),
            f"rank candidate_name status {_columns(table, ranking, drugs_first=False)}",
            {"agreement": {"format": f"%d of {len(ranking.compared)}"}},
        )


def _columns(table: pd.DataFrame, ranking: Ranking, *, drugs_first: bool) -> str:
    columns = [
        "targeted_by" * drugs_first,
        "caution",
        "specificity" * (ranking.order == "specific"),
        _FIGURES,
        "candidate_id" * (not table["candidate_id"].equals(table["candidate_name"])),
        "targeted_by" * (not drugs_first),
        "best_path known_links",
    ]
    return " ".join(columns)
