"""The ranked table, its download and the known answers."""

from typing import Any

import pandas as pd
import streamlit as st

from klar_explorer.evidence import counted
from klar_explorer.export import file_name, to_csv_file
from klar_explorer.links import database_url
from klar_explorer.models import MODEL_NAMES
from klar_explorer.opinions import AGREEMENT_MEANING
from klar_explorer.ranking import Ranking
from klar_explorer.reports import ENRICHMENT_MEANING

_SCORE_HELP = "Higher is better. It is not a probability, and compares candidates of this query only."
_IDENTITY = ["graph", "model", "query_id", "relation"]


def show_ranking(ranking: Ranking, top: int, *, height: int) -> int | None:
    """Returns the selected candidate, which is the first until the user picks another."""
    table = ranking.table(top)
    if table.empty:
        st.info("No candidate is left to rank. Hide less, under Options.")
        return None
    query = table.iloc[0]
    view, columns = _view(table, ranking, rank_help="The place among the candidates that are not hidden.")
    event = st.dataframe(
        view,
        column_config=columns,
        hide_index=True,
        height=height,
        on_select="rerun",
        selection_mode=["single-row-required"],
        key=f"ranking/{'/'.join(query[_IDENTITY])}/{ranking.hide}/{ranking.order}/{top}",
    )
    st.download_button(
        f"Download these {len(table):,} as CSV",
        to_csv_file(table),
        file_name(
            query["graph"],
            query["query_name"],
            query["candidate_kind"],
            query["checkpoint"] or query["model"],
        ),
        mime="text/csv",
        on_click="ignore",
        icon=":material/download:",
    )
    return int(ranking.shown[next(iter(event["selection"]["rows"]), 0)])


def show_known_answers(ranking: Ranking) -> None:
    table = ranking.known_answers()
    known = counted(int(table["known"].sum()), "known answer").capitalize()
    with st.expander(f"{known}; {ranking.hidden_count or 'none'} hidden from the ranking"):
        if table.empty:
            st.write("The graph has no answer to this question yet.")
            return
        st.caption(
            "Positive controls. The model was trained on most of these, so they should rank high; "
            "those that were held out are the fair test."
        )
        view, columns = _view(
            table, ranking, rank_help="The place that it would take among the new candidates."
        )
        status = (
            table["in_training"]
            .map({True: "trained on", False: "held out"})
            .where(table["known"], "other link")
        )
        view.insert(2, "Status", status)
        st.dataframe(view, column_config=columns, hide_index=True)


def _view(table: pd.DataFrame, ranking: Ranking, *, rank_help: str) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The columns worth showing, with their headings."""
    config = st.column_config
    columns: dict[str, Any] = {
        "rank": config.NumberColumn("Rank", help=rank_help, width=48),
        "candidate_name": config.TextColumn("Candidate"),
        "caution": config.TextColumn(
            "Caution", help="A withdrawn drug, or a link known for a closely related disease."
        ),
        "score": config.NumberColumn("Score", help=_SCORE_HELP, format="%.2f", width=56),
        "specificity": config.NumberColumn(
            "Specificity",
            help="How far the score is above that of candidates with as many links.",
            format="%.2f",
            width=80,
        ),
        "enrichment": config.NumberColumn("Enrichment", help=ENRICHMENT_MEANING, format="%g×", width=84),
        "agreement": config.NumberColumn(
            "Agree", help=AGREEMENT_MEANING, format=f"%d of {len(ranking.compared)}", width=56
        ),
        **{
            f"{name}_rank": config.NumberColumn(
                MODEL_NAMES[name], help=f"Its rank by {MODEL_NAMES[name]} alone.", width=56
            )
            for name in ranking.compared
        },
        "degree_rank": config.NumberColumn(
            "Popularity rank",
            help="Its rank by popularity alone: the number of such links that it has. A large number means "
            "that popularity did not put it here.",
            width=104,
        ),
        "percentile": config.NumberColumn(
            "Percentile", help="The percentage of candidates that scored lower.", format="%.2f", width=76
        ),
        "candidate_id": config.TextColumn("Id"),
        "best_path": config.TextColumn(
            "Best path",
            help="The strongest path of the form that raised the score most. Where no path raised it, a "
            "short path for context.",
        ),
        "known_links": config.TextColumn(
            "Known links", help="Direct links from the query that the graph already has."
        ),
    }
    if ranking.order != "specific":
        del columns["specificity"]
    view = table[[name for name in columns if (table[name].notna() & (table[name] != "")).any()]]
    urls = [database_url(identifier) for identifier in table["candidate_id"]]
    if all(urls):
        # A link column can show only a part of its URL, so the id rides along as the fragment.
        view = view.assign(
            candidate_id=[
                f"{url}#{identifier}" for url, identifier in zip(urls, table["candidate_id"], strict=True)
            ]
        )
        columns["candidate_id"] = config.LinkColumn(
            "Id", help="Opens its database page.", display_text=r"#([^#]*)$", width=130
        )
    elif table["candidate_id"].equals(table["candidate_name"]):
        view = view.drop(columns="candidate_id")
    return view, columns
