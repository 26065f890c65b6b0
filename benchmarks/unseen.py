"""Rank the links of drugs and diseases that were left out of training altogether.

Half of each one's links are given as context, and the rest are ranked from its end, filtered.

Usage: python -m benchmarks.unseen GRAPH [--share S] [--steps N] [--help]
"""

from dataclasses import replace
from typing import Annotated

import numpy as np
import typer

from kg_core.degree import DegreeRanker
from kg_core.evaluation import by_question, summarise
from kg_core.graph import Part
from kg_core.ranks import link_ranks
from kg_core.unseen import hold_out_entities
from klar_explorer.cli.printing import with_interval
from klar_explorer.terminal import print_table, progress_bars
from klar_explorer.training.plan import plan_training
from klar_explorer.training.trainer import fit_model

KINDS = ("drug", "disease")


def main(
    graph: str,
    share: Annotated[float, typer.Option(min=0.01, max=0.5, help="Of each kind, to leave out.")] = 0.1,
    steps: Annotated[int | None, typer.Option(min=1, help="MuCoS's steps. By default, the preset's.")] = None,
    seed: int = 0,
) -> None:
    plan = plan_training(graph, seed=seed)
    split = hold_out_entities(plan.graph, KINDS, share=share, rng=np.random.default_rng(seed))
    schedule = replace(plan.recipe.mucos_schedule, steps=steps or plan.recipe.mucos_schedule.steps)
    plan = replace(plan, graph=split.without, recipe=replace(plan.recipe, mucos_schedule=schedule))
    with progress_bars() as progress:
        paths, mucos = (fit_model(name, plan, {}, progress)[1].ranker for name in ("paths", "mucos"))
    asked, whole = split.asked, split.with_context
    # With every context edge held out too, MuCoS knows only the entity's kind.
    bare = replace(
        whole, parts=np.where(split.unseen[whole.edges[:, ::2]].any(axis=1), Part.TEST, whole.parts)
    )
    runs = {
        "degree": (DegreeRanker(), whole),
        "paths": (paths, whole),
        "mucos": (mucos, whole),
        "mucos, no context": (mucos, bare),
    }
    ranks = [link_ranks(ranker, evidence, asked)[0] for ranker, evidence in runs.values()]
    slices = {f"unseen {kind}s": whole.entities.of_kind(kind)[asked[:, 0]] for kind in KINDS}
    rows = [
        [
            label,
            len(set(asked[own, 0])),
            own.sum(),
            *(with_interval(summarise(r[own], asked[own, 0]), "mrr") for r in ranks),
        ]
        for label, own in (slices | by_question(whole, asked)).items()
        if own.any()
    ]
    print_table(["", "entities", "links", *runs], rows, title=f"MRR on {graph}, with its 95% interval")


if __name__ == "__main__":
    typer.run(main)
