"""A training step at each graph's default settings, beside the time of its matrix products alone."""

from collections.abc import Iterator

import numpy as np
import torch
from torch.profiler import profile

from benchmarks.peers.results import Result, median_seconds
from kg_core.batches import Batches
from kg_core.complex import Complex
from kg_core.device import CPU
from kg_core.training import Learner, Stepper
from klar_explorer.training.plan import Plan, plan_training

_PRODUCTS = ("aten::mm", "aten::addmm", "aten::bmm")
_STEPS, _TEXT_WIDTH = 12, 384
_RACED = {
    "kegg50k": ("klar", "mucos", "complex"),
    "pharmkg": ("klar", "mucos", "complex"),
    "hetionet": ("klar", "mucos"),
}


def race(device: torch.device) -> Iterator[Result]:
    for graph, models in _RACED.items():
        plan = plan_training(graph, device=str(device))
        for model in models:
            batches = Batches(plan.graph, getattr(plan.recipe, f"{model}_schedule"))
            stepper, rng = Stepper(_learner(plan, model), batches), np.random.default_rng(0)
            whole = median_seconds(stepper.step, [rng] * _STEPS, device)
            with profile() as profiled:
                for _ in range(_STEPS):
                    stepper.step(rng)
            microseconds = sum(
                own.self_cpu_time_total if device == CPU else own.self_device_time_total
                for own in profiled.key_averages()
                if own.key in _PRODUCTS
            )
            yield Result(
                f"A step of {model} on {graph}", 1000 * whole, microseconds / 1000 / _STEPS, "ms", 0.5
            )


def _learner(plan: Plan, model: str) -> Learner:
    from klar_core.model import Klar
    from mucos_core.model import Mucos
    from mucos_core.pretrained import pretrained_network

    graph, recipe = plan.graph, plan.recipe
    # A step takes as long whatever the text's values.
    text = np.random.default_rng(0).normal(size=(len(graph.entities), _TEXT_WIDTH))
    if model == "klar":
        return Klar(graph, text, recipe.klar).to(plan.device)
    if model == "mucos":
        return Mucos(graph, pretrained_network(graph, recipe.mucos, lambda: text), recipe.mucos).to(
            plan.device
        )
    return Complex(graph, recipe.complex).to(plan.device)
