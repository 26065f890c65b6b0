"""The KLaR paper's figure 2: does an entity's structure find its own text, and a shuffled text as well?

Usage: python -m benchmarks.alignment GRAPH [--steps N] [--plot FILE.html] [--help]
"""

from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import plotly.express as px
import typer

from benchmarks.ablations import Steps, Width, shortened
from klar_core.alignment import ALIGNED_ENTITIES, RECALL_AT, measure_alignment
from klar_explorer.terminal import print_table
from klar_explorer.training.fitting import embed_walks, fit_klar


def main(
    graph: str,
    steps: Steps = None,
    width: Width = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the similarities in this HTML file.")] = None,
) -> None:
    plan, rng = shortened(graph, steps=steps, width=width), np.random.default_rng(0)
    text = embed_walks(plan)
    entities = rng.permutation(len(text))[:ALIGNED_ENTITIES]
    rows, similarities = [], []
    # The control is trained afresh with each entity given another's text.
    for label, own in {"own text": text, "shuffled text": rng.permutation(text)}.items():
        found = measure_alignment(fit_klar(plan, own)[0], entities)
        figures = [
            (ranks <= k).mean() for ranks in (found.text_ranks, found.structure_ranks) for k in RECALL_AT
        ]
        rows.append([label, *(f"{x:.3f}" for x in [*figures, found.matched.mean(), found.mismatched.mean()])])
        similarities += [
            pd.DataFrame({"trained on": label, "pair": pair, "cosine similarity": getattr(found, pair)})
            for pair in ("matched", "mismatched")
        ]
    header = [f"{sought} R@{k}" for sought in ("text", "structure") for k in RECALL_AT]
    title = f"{graph}: retrieval among {len(entities):,} entities, and mean cosine similarity"
    print_table(["trained on", *header, "matched", "mismatched"], rows, title=title)
    if plot:
        px.histogram(
            pd.concat(similarities),
            "cosine similarity",
            color="pair",
            facet_row="trained on",
            barmode="overlay",
        ).write_html(plot)


if __name__ == "__main__":
    typer.run(main)
