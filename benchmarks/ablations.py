"""The KLaR paper's table 3: train KLaR with one part changed at a time, and test each.

Usage: python -m benchmarks.ablations GRAPH [--steps N] [--seeds N] [--help]
"""

from dataclasses import replace
from typing import Annotated

import typer

from kg_core.evaluation import evaluate
from klar_core.ablations import ABLATIONS
from klar_explorer.cli.printing import with_interval
from klar_explorer.terminal import notify, print_table
from klar_explorer.training.fitting import embed_walks, fit_klar
from klar_explorer.training.plan import Plan, plan_training

Steps = Annotated[int | None, typer.Option(min=1, help="Training steps. By default, the graph's preset.")]
Width = Annotated[int | None, typer.Option(min=2, help="KLaR's width. By default, the graph's preset.")]


def shortened(graph: str, *, steps: int | None, width: int | None) -> Plan:
    plan = plan_training(graph, model="klar")
    settings, schedule = plan.recipe.klar, plan.recipe.klar_schedule
    recipe = replace(
        plan.recipe,
        klar=replace(settings, width=width or settings.width),
        klar_schedule=replace(schedule, steps=steps or schedule.steps),
    )
    return replace(plan, recipe=recipe)


def main(
    graph: str,
    steps: Steps = None,
    width: Width = None,
    seeds: Annotated[int, typer.Option(min=1, help="Runs of the full model, to show their spread.")] = 2,
) -> None:
    plan = shortened(graph, steps=steps, width=width)
    text, rows = embed_walks(plan), []
    for name, seed in [
        *(("full", seed) for seed in range(seeds)),
        *((n, 0) for n in ABLATIONS if n != "full"),
    ]:
        model, _ = fit_klar(replace(plan, seed=seed), text, build=ABLATIONS[name])
        metrics = evaluate(model.ranker(), plan.graph)
        rows.append([name, seed, with_interval(metrics, "mrr"), f"{metrics['hits@10']:.3f}"])
        notify(f"{name}: {rows[-1][2]}")
    print_table(["KLaR", "seed", "test MRR (95% interval)", "Hits@10"], rows, title=graph)


if __name__ == "__main__":
    typer.run(main)
