"""What MuCoS's sampling saves over whole contexts (CAB-KGC), in building them and in training.

Usage: python -m benchmarks.sampling GRAPH [--preset P] [--steps N] [--help]
"""

import time
from dataclasses import replace
from typing import Annotated

import numpy as np
import typer

from kg_core.batches import Batches
from kg_core.evaluation import evaluate
from kg_core.training import fit, seconds_per_step
from klar_explorer.terminal import print_table
from klar_explorer.training.fitting import new_mucos
from klar_explorer.training.plan import Plan, plan_training
from mucos_core.contexts import Contexts
from mucos_core.sequences import tail_sequences

BATCHES = 10


def main(
    graph: str,
    preset: str = "cpu",
    timed_steps: Annotated[int, typer.Option(min=1, help="Training steps to time.")] = 10,
    steps: Annotated[int, typer.Option(min=0, help="Also train each for this long, and test it.")] = 0,
) -> None:
    sampled, whole = (
        measure(plan_training(graph, model="mucos", preset=preset, sampled=own), timed_steps, steps)
        for own in (True, False)
    )
    rows = [
        [name, f"{own:,.3f}", f"{whole[name]:,.3f}", f"{whole[name] / own:.2f}"]
        for name, own in sampled.items()
    ]
    print_table(["", "sampled", "whole", "ratio"], rows, title=f"{graph}, {preset} preset")


def measure(plan: Plan, timed_steps: int, steps: int) -> dict[str, float]:
    graph, schedule, rng = plan.graph.training, plan.recipe.mucos_schedule, np.random.default_rng(0)
    model, contexts = new_mucos(plan), Contexts(graph, plan.recipe.mucos)
    budget, batches = model.network.tokens.budget, Batches(graph, schedule)
    queries = [
        rng.permutation(graph.both_ways(batches.draw(rng)))[: batches.size, :2].T for _ in range(BATCHES)
    ]
    contexts.of_relations(queries[0][1])  # fills the cache that every batch shares
    start = time.perf_counter()
    sequences = [tail_sequences(contexts, entities, relations, budget) for entities, relations in queries]
    building = (time.perf_counter() - start) / BATCHES
    uncut = tail_sequences(contexts, queries[0][0], queries[0][1], budget._replace(tokens=2**40))
    figures = {
        "symbols in a sequence, before truncation": len(uncut.rows) / batches.size,
        "tokens in a sequence": float(np.mean([budget.costs[own.symbols].sum() for own in sequences]))
        / batches.size,
        "ms to build a batch's sequences": 1000 * building,
        "ms for a training step": 1000 * seconds_per_step(model, graph, schedule, steps=timed_steps),
    }
    if steps:
        model = new_mucos(plan)
        fit(model, plan.graph, replace(schedule, steps=steps), rng=rng)
        figures[f"test MRR of tails after {steps} steps"] = evaluate(model.ranker(), plan.graph, sample=3000)[
            "tail"
        ]["mrr"]
    return figures


if __name__ == "__main__":
    typer.run(main)
