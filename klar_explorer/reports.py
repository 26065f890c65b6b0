"""What the CLI prints for people to read."""

import pandas as pd

from kg_core.evaluation import HITS_AT, Metrics
from klar_explorer.explanation import Explanation
from klar_explorer.opinions import OPINION_COLUMNS
from klar_explorer.terminal import print_table

_HITS = [f"hits@{k}" for k in HITS_AT]
ENRICHMENT_MEANING = (
    "Enrichment is how many times more often than a random candidate one that scored this high was a hidden "
    "known link. It is recovery of known links, not a hit rate at the bench."
)
_SHARES_PRINTED = 12


def print_predictions(table: pd.DataFrame, *, title: str) -> None:
    columns = ["rank", "candidate_name", "candidate_id", "score", "percentile", "enrichment", "degree_rank"]
    opinions = [
        ", ".join(f"{name.removesuffix('_rank')} {value}" for name, value in own.items())
        for own in table[OPINION_COLUMNS].dropna(axis=1).to_dict("index").values()
    ]
    remarks = table[["best_path", "known_links", "caution"]].assign(ranks=opinions).to_numpy().tolist()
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


def print_relations(table: pd.DataFrame) -> None:
    shown = table.assign(known=table["known"].map({True: "yes", False: ""}))
    columns = ["rank", "relation", "statement", "probability", "types_probability", "known"]
    print_table(columns, shown[columns].to_numpy().tolist())


def slices_of(metrics: Metrics) -> dict[str, Metrics]:
    """The slices that matter most, leaving out the empty ones."""
    labels = {
        "tail": "tails",
        "head": "heads",
        "unlinked": "unlinked pairs",
        "low_degree": "low-degree answers",
    }
    slices = {"all": metrics} | {label: metrics[key] for key, label in labels.items() if key in metrics}
    return {name: own for name, own in (slices | metrics["questions"]).items() if own["queries"]}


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
    query, candidate, experts = explanation.query, explanation.candidate, explanation.experts
    standing = "already known" if explanation.rank is None else f"rank {explanation.rank}"
    title = f"{query.name} and {candidate.name}: {explanation.model} score {explanation.score}, {standing}"
    shares = explanation.leading_shares(_SHARES_PRINTED).round(4)
    columns = ["share", "model", "relation", "metapath", "best_path"]
    print_table(columns, shares[columns].to_numpy().tolist(), title=title)
    if len(experts):
        print_table(list(experts), experts.round(4).astype(str).to_numpy().tolist(), title="KLaR's experts")
    if len(explanation.context):
        context = explanation.context.drop_duplicates(["part", "id", "name", "linked_by"]).drop(
            columns="relation"
        )
        print_table(list(context), context.to_numpy().tolist(), title="The context that MuCoS sampled")
    sections = {
        "Each model's own rank": [f"{name}: {rank:,}" for name, rank in explanation.ranks.items()],
        "Sequences that MuCoS read": list(explanation.sequences.values()),
        "Known links": explanation.known_links,
        "Connecting paths (context; only the metapaths above count in the score)": explanation.paths,
        **{
            f"Walks embedded for {view.name} ({view.gate:.0%} structure)": view.walks
            for view in (query, candidate)
            if view.gate is not None
        },
    }
    for heading, sentences in sections.items():
        if sentences:
            print(heading, *sentences, sep="\n  ", end="\n\n")
