"""KLaR's experts: for one query, and over the whole graph."""

from concurrent.futures import Future, ThreadPoolExecutor

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from klar_explorer.explaining.expert_survey import ExpertSurvey
from klar_explorer.explaining.routing import PICKS, routing_table
from klar_explorer.explorer import Explorer
from klar_explorer.ui import notices, query_picker, state
from klar_explorer.ui.charts import BLUE, GREY, ORANGE, as_label, show_chart, sized
from klar_explorer.ui.downloads import offer_table, stem_of
from klar_explorer.ui.tables import show_table
from klar_explorer.ui.text import plain


def show_query(explorer: Explorer, entity: int, key: str) -> pd.DataFrame:
    """Returns the rows of the relation on show."""
    notices.show_heading(explorer, entity)
    question = query_picker.pick_question(explorer, entity, key=key)
    ranking, graph = state.shared_ranking(explorer, entity, question, "klar"), explorer.graph
    if ranking.evidence.level == "none":
        st.warning(plain(f"{ranking.evidence.statement}, so only its name can have decided this routing."))
    whole = routing_table(ranking)
    phrases = {
        graph.code(own): plain(f"{graph.phrase(own)} ({graph.code(own)})") for own in question.relations
    }
    code = graph.code(question.relations[ranking.relation_weights.argmax()])
    if len(phrases) > 1:
        code = st.radio(
            "Each relation is routed on its own",
            list(phrases),
            index=list(phrases).index(code),
            format_func=phrases.__getitem__,
            horizontal=True,
            key=f"{key}/relation/{entity}",
        )
    table = whole[whole["relation"] == code].sort_values("logit", ascending=False)
    chosen, others = table[table["chosen"]], table[~table["chosen"]]
    weights = " and ".join(f"expert {row.expert} ({row.routing_weight:.0%})" for row in chosen.itertuples())
    st.markdown(f"The router chose **{weights}**.")
    show_chart(_expert_bars(table, "logit", "Router logit", table["chosen"]), key=f"{key}/logits")
    best = plain(table["candidate_name"].iloc[0])
    share = {"meaning": f"Its exact part of KLaR's score for its best candidate, {best}."}
    show_table(table, "expert logit routing_weight share overlap picks", {"share": share}, height=283)
    if len(others):
        st.caption(
            f"Alone, an expert that was not chosen would pick {others['overlap'].mean():.1f} of the same top "
            f"{PICKS}, on average. The nearer that is to {PICKS}, the less the choice of expert mattered."
        )
    offer_table(
        "Export" if key == state.QUESTION else "Export this one", lambda: whole, stem_of(ranking, "routing")
    )
    return table


def show_agreement(first: pd.DataFrame, second: pd.DataFrame) -> None:
    shared = sorted(set(first.query("chosen")["expert"]) & set(second.query("chosen")["expert"]))
    correlation = first.set_index("expert")["logit"].corr(second.set_index("expert")["logit"])
    experts = " and ".join(f"expert {own}" for own in shared) or "no expert"
    st.info(f"The two queries share {experts}. The correlation of their logits is {correlation:.2f}.")


def show_survey(explorer: Explorer) -> None:
    with st.spinner("Trying the experts on validation links…"):
        survey = start_survey(explorer).result()
    st.info(survey.verdict)
    load, gate = st.columns(2, gap="large")
    with load:
        st.markdown("**Load balance**", help="Each expert's share of the weight. The line is an even share.")
        figure = _expert_bars(survey.experts, "load", "Load", survey.experts["load"] < 0)
        figure.add_hline(1 / len(survey.experts), line={"color": ORANGE, "dash": "dash"})
        show_chart(figure.update_yaxes(tickformat=".0%"))
        st.markdown(
            "**Does the choice of expert matter?**", help="Measured now, on a sample of validation links."
        )
        show_table(survey.trials, "routing mrr loss loss_low loss_high")
    with gate:
        st.markdown(
            "**The gate, by type of node**",
            help="KLaR mixes what an entity's neighbours say with what its text says. The dot is the median "
            "weight on neighbours, and the line spans the middle half of the entities.",
        )
        show_chart(_gate_chart(survey.gates))
    st.markdown(
        "**Which experts each relation uses**",
        help="The mean weight over a relation's queries. Rows that look alike mean that the experts do not "
        "divide the relations among them.",
    )
    show_chart(_heat_map(survey.by_relation))
    st.markdown("**What each expert serves most**")
    show_table(
        survey.experts.sort_values("load", ascending=False), "expert load serves serves_share examples"
    )


def start_survey(explorer: Explorer) -> Future[ExpertSurvey]:
    """In the background, so that it is ready by the time that its tab is opened."""
    return _survey(explorer, explorer.model("klar").checkpoint)


@st.cache_resource(max_entries=6, show_spinner=False)
def _survey(_explorer: Explorer, checkpoint: str) -> Future[ExpertSurvey]:
    return ThreadPoolExecutor(1).submit(_explorer.experts)


def _expert_bars(table: pd.DataFrame, column: str, title: str, marked: pd.Series) -> go.Figure:
    bars = go.Bar(
        x=table["expert"],
        y=table[column],
        marker_color=marked.map({True: ORANGE, False: BLUE}),
        hovertemplate="Expert %{x}: %{y:.3f}<extra></extra>",
    )
    return sized(go.Figure(bars).update_layout(xaxis_title="Expert", yaxis_title=title), 230)


def _gate_chart(gates: pd.DataFrame) -> go.Figure:
    spread = {"array": gates["gate_high"] - gates["gate"], "arrayminus": gates["gate"] - gates["gate_low"]}
    dots = go.Scatter(
        x=gates["gate"],
        y=gates["kind"].map(as_label),
        mode="markers",
        marker={"color": BLUE, "size": 10},
        error_x=spread | {"color": GREY},
        hovertemplate="%{y}: %{x:.0%}<extra></extra>",
    )
    figure = go.Figure(dots).update_xaxes(
        range=[0, 1], tickformat=".0%", title="Weight on neighbours, not text"
    )
    return sized(figure, max(230, 70 + 30 * len(gates)))


def _heat_map(weights: pd.DataFrame) -> go.Figure:
    cells = go.Heatmap(
        z=weights.to_numpy(),
        y=[as_label(label) for label in weights.index],
        colorscale=[[0, "rgba(34,134,195,0.04)"], [0.25, BLUE], [1, ORANGE]],
        colorbar={"tickformat": ".0%", "len": 200, "lenmode": "pixels"},
        hovertemplate="%{y}, expert %{x}: %{z:.1%}<extra></extra>",
    )
    figure = (
        go.Figure(cells)
        .update_xaxes(title="Expert")
        .update_yaxes(autorange="reversed", dtick=1, showgrid=False)
    )
    return sized(figure, max(260, 70 + 19 * len(weights)))
