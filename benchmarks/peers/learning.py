"""Wall time from a graph's files to a test MRR, beside PyKEEN.

Each run is a new process with nothing cached, and its imports count. Measuring the MRR is off the clock.
Settings come from short trials on validation links. Ours run to their end; PyKEEN stops at the first of its
checks that passes.
"""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import replace
from multiprocessing import get_context
from tempfile import TemporaryDirectory
from typing import Any

import torch

from benchmarks.peers.results import Result

_TARGETS = {"kegg50k": 0.50, "pharmkg": 0.182}
_SMALL_ENCODER = "google/bert_uncased_L-2_H-128_A-2"
_FAST_KLAR = {"embedding_rate": 0.08, "learning_rate": 0.003}
_FEW_PATHS = {
    "description_folds": 0,
    "fitted_links": (150, 100),
    "mined_links": (32, 16),
    "metapaths": (10, 8),
}
# By label: the model, its steps, and its changes from the graph's preset.
_OURS: dict[str, dict[str, tuple[str, int, dict[str, Any]]]] = {
    "kegg50k": {
        "paths": ("paths", 0, _FEW_PATHS),
        "complex": ("complex", 250, {"width": 256, "shared_negatives": 1024}),
        "klar, small encoder": ("klar", 90, _FAST_KLAR | {"text_encoder": _SMALL_ENCODER}),
        "klar, MiniLM": ("klar", 60, _FAST_KLAR | {"walks": 1, "walk_length": 1}),
    },
    "pharmkg": {
        "paths": ("paths", 0, _FEW_PATHS),
        "complex": ("complex", 400, {}),
        "klar, MiniLM": ("klar", 400, {"walks": 1, "walk_length": 1}),
    },
}
# The model, the optimiser, its rate, the batch size, and the seconds between checks.
_PEER: dict[str, tuple[dict[str, Any], str, float, int, int]] = {
    "kegg50k": ({"dimensions": 64, "cubic_weight": 0.07}, "Adagrad", 0.3, 256, 10),
    "pharmkg": (
        {"dimensions": 256, "spread": 0.05, "loss": "adversarialbcewithlogits"},
        "Adam",
        0.005,
        128,
        90,
    ),
}
_CHECKED_LINKS = 5000


def race(device: torch.device, *, patience: int) -> Iterator[Result]:
    for graph, target in _TARGETS.items():
        theirs, reached = _afresh(_train_peer, graph, str(device), patience)
        for label, contender in _OURS[graph].items():
            ours, mrr = _afresh(_train_ours, graph, str(device), *contender)
            check = f"MRR {mrr:.3f} and {reached:.3f}"
            seconds = ours if mrr >= target else float("inf")
            yield Result(f"{graph} to {target} by {label}", seconds, theirs, "s", 5, check, reached >= target)


def _afresh(work: Callable[..., tuple[float, float]], *arguments: object) -> tuple[float, float]:
    """The seconds and the MRR. `work` is first given the time at which its process was started."""
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as process:
        os.environ["KLAR_HOME"] = folder
        return process.submit(work, time.time(), *arguments).result()


def _train_ours(
    start: float, graph: str, device: str, model: str, steps: int, changes: dict[str, Any]
) -> tuple[float, float]:
    from kg_core.evaluation import evaluate
    from klar_explorer.training.plan import plan_training
    from klar_explorer.training.trainer import fit_model

    plan = plan_training(graph, device=device)
    settings = {model: replace(getattr(plan.recipe, model), **changes)}
    if steps:
        name = f"{model}_schedule"
        settings[name] = replace(getattr(plan.recipe, name), steps=steps, steps_per_check=steps)
    fitted = fit_model(model, replace(plan, recipe=replace(plan.recipe, **settings)), {})[1]
    return time.time() - start, evaluate(fitted.ranker, plan.graph, sample=_CHECKED_LINKS)["mrr"]


class _FinishedError(Exception):
    pass


def _train_peer(start: float, graph: str, device: str, patience: int) -> tuple[float, float]:
    """With its best MRR, if it never reaches the target."""
    from pykeen.evaluation import RankBasedEvaluator
    from pykeen.training import LCWATrainingLoop, TrainingCallback

    from benchmarks.peers.pykeen_models import complex_model, read_splits
    from kg_core.catalogue import graph_source

    settings, optimiser, rate, batch_size, interval = _PEER[graph]
    splits = read_splits([file.local for file in graph_source(graph).files[:3]])
    training, tests = splits[0], splits[2].mapped_triples
    sample = tests[torch.randperm(len(tests), generator=torch.Generator().manual_seed(0))[:_CHECKED_LINKS]]
    model, checks = complex_model(training, **settings).to(device), [(0.0, 0.0)]

    class Check(TrainingCallback):
        def post_batch(self, *arguments: Any, **options: Any) -> None:
            nonlocal start
            if (spent := time.time() - start) < checks[-1][0] + interval:
                return
            known = [own.mapped_triples for own in splits]
            results = RankBasedEvaluator().evaluate(
                model, sample, batch_size=256, additional_filter_triples=known, use_tqdm=False
            )
            checks.append((spent, results.get_metric("both.realistic.mrr")))
            if checks[-1][1] >= _TARGETS[graph] or spent > patience:
                raise _FinishedError
            model.train()
            start = time.time() - spent

    loop = LCWATrainingLoop(
        model=model,
        triples_factory=training,
        optimizer=optimiser,
        optimizer_kwargs={"lr": rate},
        automatic_memory_optimization=False,
    )
    with suppress(_FinishedError):
        loop.train(training, num_epochs=10**6, batch_size=batch_size, callbacks=[Check()], use_tqdm=False)
    return checks[-1][0], max(mrr for _, mrr in checks)
