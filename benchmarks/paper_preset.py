"""The first steps of MuCoS at the paper's settings, to show that it learns and how long it would take.

Usage: python -m benchmarks.paper_preset GRAPH [--steps N] [--help]
"""

import time
from dataclasses import replace
from typing import Annotated

import numpy as np
import torch
import typer

from kg_core.batches import Batches
from kg_core.training import fit
from klar_explorer.training.fitting import expected_mucos_time, new_mucos
from klar_explorer.training.plan import plan_training

PROBES = 8


def main(graph: str, steps: Annotated[int, typer.Option(min=1)] = 30) -> None:
    plan = plan_training(graph, model="mucos", preset="paper")
    print(expected_mucos_time(plan))
    model = new_mucos(plan)
    schedule = replace(plan.recipe.mucos_schedule, steps=steps, validation_links=4)

    @torch.no_grad()
    def probe() -> np.ndarray:
        """The same batches each time and no dropout, since one batch's loss is mostly noise."""
        rng, batches = np.random.default_rng(1), Batches(plan.graph, schedule)
        return np.array([model.eval().loss(batches.draw(rng), rng).item() for _ in range(PROBES)])

    before, start = probe(), time.perf_counter()
    fit(model, plan.graph, schedule, rng=np.random.default_rng(0))
    seconds, after = time.perf_counter() - start, probe()
    print(
        f"After {steps} steps in {seconds:.0f} s, the loss on {PROBES} other batches went from "
        f"{before.mean():.3f} to {after.mean():.3f}, and fell on {(after < before).sum()} of them."
    )


if __name__ == "__main__":
    typer.run(main)
