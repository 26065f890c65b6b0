"""What the CLI prints for people to read."""

import textwrap

import pandas as pd

from kg_core.evaluation import HITS_AT, Metrics, slices_of
from klar_explorer.explaining.expert_survey import ExpertSurvey
from klar_explorer.explaining.explanation import Explanation
from klar_explorer.explaining.quality import Quality
from klar_explorer.ranking.opinions import OPINION_COLUMNS
from klar_explorer.terminal import print_frame, print_table

_HITS = [f"hits@{k}" for k in HITS_AT]
_SHARES_PRINTED = 12


def print_predictions(table: pd.DataFrame, *, title: str) -> None:
    columns = ["rank", "candidate_name", "candidate_id", "score", "percentile", "enrichment", "degree_rank"]
    opinions = [
        ", ".join(f"{name.removesuffix('_rank')} {value}" for name, value in own.items())
        for own in table[OPINION_COLUMNS].dropna(axis=1).to_dict("index").values()
    ]
    drugs = [
        own and f"targeted by {textwrap.shorten(own, 120, placeholder=' …')}" for own in table["targeted_by"]
    ]
    remarks = (
        table[["best_path", "known_links", "caution"]].assign(ranks=opinions, drugs=drugs).to_numpy().tolist()
    )
    rows = [
        [*row, "\n".join(filter(None, own))]
        for row, own in zip(
            table[columns].round(2).astype(object).fillna("").to_numpy().tolist(), remarks, strict=True
        )
    ]
    header = [
        "rank",
        "name",
        "id",
        "score",
        "pctile",
        "enrich",
        "degree\nrank",
        "best path, links, cautions and each model's rank",
    ]
    print_table(header, rows, title=title)


def with_interval(piece: Metrics, measure: str) -> str:
    low, high = piece["intervals"][measure]
    return f"{piece[measure]:.3f} ({low:.3f}–{high:.3f})"


def describe_protocol(metrics: Metrics) -> str:
    if metrics["task"] == "relation":
        among, drawn = "all relations", metrics["queries"]
    else:
        among = f"{metrics['candidates']} candidates" if metrics["candidates"] else "all entities"
        drawn = metrics["queries"] // 2
    links = f"all {metrics['test_links']:,}"
    if metrics["sampled"]:
        links = f"a seeded sample of {drawn:,} of the {metrics['test_links']:,}"
    return f"{'filtered' if metrics['filtered'] else 'unfiltered'}, among {among}, on {links} test links"


def print_metrics(metrics: Metrics, *, title: str) -> None:
    slices = slices_of(metrics)
    if metrics["task"] == "relation":
        slices |= {f"types alone: {name}": own for name, own in slices_of(metrics["types"]).items()}
    for code, directions in metrics.get("relations", {}).items():
        slices |= {f"{code} {direction}": piece for direction, piece in directions.items()}
    rows = [
        [name, piece["queries"], with_interval(piece, "mrr"), *(f"{piece[hits]:.3f}" for hits in _HITS)]
        for name, piece in slices.items()
        if piece["queries"]
    ]
    print_table(["test links", "queries", "mrr (95% interval)", *_HITS], rows, title=title)


def print_explanation(explanation: Explanation) -> None:
    query, candidate = explanation.query, explanation.candidate
    standing = f"rank {explanation.rank}" if explanation.rank else explanation.status
    scored = f"{explanation.model} score {explanation.score}, {standing}"
    print(f"{query.name} and {candidate.name}: {scored if explanation.model else explanation.question}\n")
    _print_list("Each model's own rank", [f"{name}: {rank:,}" for name, rank in explanation.ranks.items()])
    shares = explanation.leading_shares(_SHARES_PRINTED)[
        ["share", "model", "relation", "metapath", "best_path"]
    ]
    print_frame(shares, "What drove the score")
    print_frame(explanation.counted_paths[:_SHARES_PRINTED], "The single paths that added most")
    print_frame(explanation.experts, "KLaR's experts")
    attended = explanation.attended.groupby("entity_id").head(_SHARES_PRINTED // 2)
    print_frame(attended[["statement", "attention", "neighbours"]], "KLaR's most attended neighbours")
    for view in (query, candidate):
        if view.gate is not None:
            _print_list(f"Walks embedded for {view.name} ({view.gate:.0%} structure)", view.walks)
    context = explanation.context.drop_duplicates(["part", "id", "name", "linked_by"]).drop(
        columns="relation"
    )
    print_frame(context, "The context that MuCoS sampled")
    _print_list("Sequences that MuCoS read", list(explanation.sequences.values()))
    _print_list("Known links", explanation.known_links)
    _print_list("Connecting paths (context; only the metapaths above count in the score)", explanation.paths)
    print_frame(explanation.sources.query("pubmed != ''")[["statement", "pubmed"]], "Papers")
    print_frame(explanation.sources[["relation", "source"]].drop_duplicates(), "Sources")
    print(f"Search PubMed: {explanation.pubmed_search}")


def print_survey(survey: ExpertSurvey) -> None:
    print_frame(survey.experts.sort_values("load", ascending=False), f"The experts of {survey.checkpoint}")
    print_frame(survey.gates, "The gate's weight on structure, by kind: quartiles")
    print_frame(survey.trials, "Validation MRR under other routings")
    print(survey.verdict)


def print_quality(quality: Quality) -> None:
    tables = {
        f"Test results of {quality.checkpoint} and the other models": quality.results.sort_values("question"),
        "Training": quality.training,
        "How often structure and text find each other": quality.retrieval,
        "Settings": quality.settings,
        "Sources": quality.sources,
    }
    for title, table in tables.items():
        print_frame(table, title)
    print(f"{quality.credit}\nTerms of use: {quality.terms}\nThe curves' points are in --json.")


def _print_list(heading: str, lines: list[str]) -> None:
    if lines:
        print(heading, *lines, sep="\n  ", end="\n\n")
