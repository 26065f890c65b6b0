"""What the CLI prints for people to read."""

import pandas as pd

from kg_core.evaluation import HITS_AT, Metrics
from klar_explorer.explanation import Explanation
from klar_explorer.terminal import print_table

_MEASURES = ["mrr", *(f"hits@{k}" for k in HITS_AT)]


def print_predictions(table: pd.DataFrame, *, title: str) -> None:
    columns = ["rank", "candidate_name", "candidate_id", "score"]
    columns += [column for column in ("known_links", "caution") if (table[column] != "").any()]
    print_table(columns, table[columns].to_numpy().tolist(), title=title)


def print_metrics(metrics: Metrics, *, title: str) -> None:
    slices = {"all": metrics, "unlinked pairs": metrics["unlinked"]}
    for code, directions in metrics["relations"].items():
        slices |= {f"{code} {direction}": piece for direction, piece in directions.items()}
    rows = [
        [name, piece["queries"], *(f"{piece[measure]:.3f}" for measure in _MEASURES)]
        for name, piece in slices.items()
        if piece["queries"]
    ]
    print_table(["test links", "queries", *_MEASURES], rows, title=title)


def print_explanation(explanation: Explanation) -> None:
    query, candidate = explanation.query, explanation.candidate
    standing = "already known" if explanation.rank is None else f"rank {explanation.rank}"
    title = f"{query.name} and {candidate.name}: score {explanation.score}, {standing}"
    print_table(
        list(explanation.experts), explanation.experts.round(4).astype(str).to_numpy().tolist(), title=title
    )
    sections = {
        "Known links": explanation.known_links,
        "Connecting paths (context; the score is not computed from them)": explanation.paths,
        **{
            f"Walks embedded for {view.name} ({view.gate:.0%} structure)": view.walks
            for view in (query, candidate)
        },
    }
    for heading, sentences in sections.items():
        if sentences:
            print(heading, *sentences, sep="\n  ", end="\n\n")
