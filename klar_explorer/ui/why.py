"""The short explanation of the selected candidate."""

import numpy as np
import streamlit as st

from klar_explorer.explaining.explanation import Explanation
from klar_explorer.models.model import MODEL_NAMES
from klar_explorer.ranking.targeting import TARGETING_CAVEAT, targeting_drugs
from klar_explorer.ui.bars import show_parts, show_routing
from klar_explorer.ui.text import bullets, plain, small

_METAPATHS_LISTED = 5
_CONTEXT_LISTED = 3
_ROOM_FOR_DRUGS = 400  # characters, past which the list scrolls
PARTS_HELP = (
    "These parts add up to the score exactly. Popularity is only the direct effect of the candidate's number "
    "of links: the other parts reflect it too."
)


def show_heading(explanation: Explanation) -> None:
    st.subheader(
        plain(f"Why {explanation.graph.entities.names[explanation.pair[1]]}?"), anchor=False, width="content"
    )


def show_explanation(explanation: Explanation) -> None:
    ranks = ", ".join(
        f"{MODEL_NAMES[name]} {rank:,}"
        for name, rank in explanation.ranks.items()
        if name != explanation.model
    )
    remarks = [
        f"Rank {explanation.rank}, score {explanation.score:.2f}.",
        ranks and f"Its rank by each model alone: {ranks}.",
        "Pick another row above to explain it.",
    ]
    st.caption(" ".join(filter(None, remarks)))
    paths, models = st.columns([3, 2], gap="large")
    with paths:
        if explanation.known_links:
            st.markdown("**Already in the graph**")
            st.markdown(bullets(explanation.known_links))
        _show_metapaths(explanation)
        _show_context(explanation)
    with models:
        if explanation.shares["model"].nunique() > 1:
            st.markdown("**What made the score**", help=PARTS_HELP)
            show_parts(explanation.shares)
            note_idle_mucos(explanation)
        show_experts(explanation)
        (drugs,) = targeting_drugs(explanation.graph, np.array(explanation.pair[1:]))
        if drugs:
            st.markdown("**Drugs that target it**")
            st.container(height=150 if len(drugs) > _ROOM_FOR_DRUGS else "content", border=False).markdown(
                small([drugs])
            )
            st.caption(TARGETING_CAVEAT)


def note_idle_mucos(explanation: Explanation) -> None:
    mucos = explanation.shares.loc[explanation.shares["model"] == "mucos", "share"]
    if len(mucos) and not mucos.any():
        st.caption("MuCoS has no weight in this question: it did not help on validation links.")


def show_experts(explanation: Explanation) -> None:
    if len(explanation.experts):
        st.markdown(
            "**Which of KLaR's experts scored it**",
            help="KLaR's router sends each query to a few scoring functions, the experts. Their shares add "
            "up to KLaR's part of the score exactly. An expert's number has no biological meaning of itself.",
        )
        show_routing(explanation.experts)


def _show_metapaths(explanation: Explanation) -> None:
    shares = explanation.leading_shares(_METAPATHS_LISTED)
    if (metapaths := shares[shares["model"] == "paths"]).empty:
        return
    st.markdown(
        "**The paths that counted**",
        help="Each figure is the share of the score from all paths of one form (a metapath), with the "
        "strongest of them as an example. A look-alike shares much with your query. Metapaths overlap, so "
        "some get a negative share that offsets the others.",
    )
    lines = [
        f"- **{row.share:+.2f}** {plain(row.best_path or row.metapath)}"
        + (
            f"  \n  :gray[:small[Summed over every path where the query {plain(row.meaning)}]]"
            if row.meaning
            else ""
        )
        for row in metapaths.itertuples()
    ]
    st.markdown("\n".join(lines))


def _show_context(explanation: Explanation) -> None:
    if sentences := explanation.context_paths["path"].tolist()[:_CONTEXT_LISTED]:
        st.markdown(
            "**Context only**", help="Other short paths between the two. They had no part in the score."
        )
        st.markdown(bullets(sentences))
    elif not (explanation.shares["model"] == "paths").any():
        st.write("No path of three steps or fewer connects them.")
