"""MuCoS trained with the paper's plain cross-entropy, in which a query's other answers count as wrong.

Usage: python -m benchmarks.plain_loss GRAPH
"""

from dataclasses import replace

import typer

from kg_core.evaluation import evaluate
from klar_explorer.cli.printing import describe_protocol, print_metrics
from klar_explorer.terminal import progress_bars
from klar_explorer.training.plan import plan_training
from klar_explorer.training.trainer import fit_model


def main(graph: str) -> None:
    plan = plan_training(graph, model="mucos")
    recipe = replace(plan.recipe, mucos=replace(plan.recipe.mucos, filtered_loss=False))
    with progress_bars() as progress:
        _, model = fit_model("mucos", replace(plan, recipe=recipe), {}, progress)
    for filtered in (True, False):
        metrics = evaluate(model.ranker, plan.graph, sample=model.test_sample, filtered=filtered)
        print_metrics(metrics, title=describe_protocol(metrics))


if __name__ == "__main__":
    typer.run(main)
