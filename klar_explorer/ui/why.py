"""The explanation of the selected candidate."""

import streamlit as st

from klar_explorer.explanation import EntityView, Explanation
from klar_explorer.models import MODEL_NAMES
from klar_explorer.ui.charts import parts_chart, routing_chart
from klar_explorer.ui.text import plain

_METAPATHS_LISTED = 6
_NO_TOOLBAR = {"displayModeBar": False}


def show_explanation(explanation: Explanation) -> None:
    st.subheader(plain(f"Why {explanation.candidate.name}?"), anchor=False)
    ranks = ", ".join(f"{MODEL_NAMES[name]} {rank:,}" for name, rank in explanation.ranks.items())
    remarks = [
        f"Rank {explanation.rank}, score {explanation.score:.2f}.",
        ranks and f"Its rank by each model alone: {ranks}.",
        "Pick another row above to explain it.",
    ]
    st.caption(" ".join(filter(None, remarks)))
    evidence, klar = st.columns(2, gap="large")
    with evidence:
        if explanation.known_links:
            st.markdown("**Already in the graph**")
            _show_sentences(explanation.known_links)
        _show_shares(explanation)
        st.markdown(
            "**How the graph connects them**",
            help="Paths of up to three steps, the most specific first. They are context for judging the "
            "candidate, whether or not the score counts them.",
        )
        _show_sentences(explanation.paths or ["No path of three steps or fewer connects them."])
    if len(explanation.experts):
        with klar:
            _show_klar(explanation)


def _show_shares(explanation: Explanation) -> None:
    if explanation.shares["model"].nunique() > 1:
        st.markdown(
            "**What made the score**",
            help="These parts add up to the score exactly. Popularity is only the direct effect of the "
            "candidate's number of links: the other parts reflect it too.",
        )
        st.plotly_chart(parts_chart(explanation.shares), config=_NO_TOOLBAR)
        mucos = explanation.shares.query("model == 'mucos'")["share"]
        if len(mucos) and not mucos.any():
            st.caption("MuCoS has no weight in this question: it did not help on validation links.")
    metapaths = explanation.leading_shares(_METAPATHS_LISTED).query("model == 'paths'")
    if metapaths.empty:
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


def _show_klar(explanation: Explanation) -> None:
    st.markdown(
        "**Which of KLaR's experts scored it**",
        help="KLaR's router sends each query to a few scoring functions, the experts. Their shares add up "
        "to KLaR's part of the score exactly. An expert's number has no biological meaning of itself.",
    )
    st.plotly_chart(routing_chart(explanation.experts), config=_NO_TOOLBAR)
    st.markdown(
        "**What KLaR read**",
        help="Random walks from each entity, as sentences. A gate mixes this text with the entity's "
        "neighbours in the graph; the bar is the gate's mean setting, not a share of the score.",
    )
    for view in (explanation.query, explanation.candidate):
        _show_view(view)


def _show_view(view: EntityView) -> None:
    assert view.gate is not None
    st.progress(view.gate, text=plain(f"{view.name}: {view.gate:.0%} structure, {1 - view.gate:.0%} text"))
    _show_sentences(view.walks)


def _show_sentences(sentences: list[str]) -> None:
    st.markdown("\n".join(f"- {plain(sentence)}" for sentence in sentences))
