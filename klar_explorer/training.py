"""A training job: embed the walks, fit KLaR, measure the weights as stored, and save them."""

import time
from dataclasses import asdict, dataclass, replace

import numpy as np
import torch

from kg_core.degree import DegreeRanker
from kg_core.device import choose_device, describe_device
from kg_core.errors import UserError
from kg_core.evaluation import evaluate
from kg_core.graph import Graph
from kg_core.progress import Progress, silent
from kg_core.ranker import Ranker
from kg_core.training import Schedule, fit, steps_per_epoch
from klar_core.ranker import KlarRanker
from klar_core.settings import KlarSettings
from klar_core.walks import walk_sentences
from klar_explorer.checkpoints import Record, digest_arrays, save_checkpoint, trained_path
from klar_explorer.install import fetch_graph
from klar_explorer.models import check_model_name
from klar_explorer.presets import preset_for


@dataclass(frozen=True, kw_only=True)
class Plan:
    graph: Graph
    preset: str
    settings: KlarSettings
    schedule: Schedule
    seed: int
    device: torch.device

    def __str__(self) -> str:
        return (
            f"Training KLaR on {self.graph.name} ({len(self.graph.training.edges):,} training links) "
            f"for up to {self.schedule.steps:,} steps on the {describe_device(self.device)}."
        )


def plan_training(
    graph_name: str,
    *,
    model: str = "klar",
    preset: str = "cpu",
    seed: int = 0,
    epochs: int | None = None,
    device: str | None = None,
    text_encoder: str | None = None,
) -> Plan:
    check_model_name(model)
    if model == "degree":
        raise UserError("degree only counts links, so there is nothing to train.")
    settings, schedule = preset_for(preset, graph_name)
    chosen_device = choose_device(device)
    graph = fetch_graph(graph_name)
    if text_encoder:
        settings = replace(settings, text_encoder=text_encoder)
    if epochs:
        schedule = replace(schedule, steps=epochs * steps_per_epoch(graph, schedule))
    return Plan(
        graph=graph, preset=preset, settings=settings, schedule=schedule, seed=seed, device=chosen_device
    )


def train_klar(plan: Plan, *, progress: Progress = silent) -> Record:
    # These take seconds to import, which a mistyped option should not have to wait for.
    from kg_core.text_encoder import embed_texts
    from klar_core.model import Klar

    graph, settings, device = plan.graph, plan.settings, plan.device
    path = trained_path(graph.name)
    path.parent.mkdir(parents=True, exist_ok=True)  # fail now, not after training

    marks = [time.perf_counter()]
    sentences = walk_sentences(
        graph,
        np.arange(len(graph.entities)),
        count=settings.walks,
        length=settings.walk_length,
        seed=plan.seed,
    )
    text = embed_texts(
        [" ".join(own) for own in sentences], model=settings.text_encoder, device=device, progress=progress
    )
    marks.append(time.perf_counter())

    torch.manual_seed(plan.seed)
    model = Klar(graph, text, settings).to(device)
    history = fit(model, graph, plan.schedule, rng=np.random.default_rng(plan.seed), progress=progress)
    arrays = model.ranker().to_arrays()
    marks.append(time.perf_counter())

    rankers: dict[str, Ranker] = {
        "klar": KlarRanker.from_arrays(arrays, graph, top_k=settings.top_k, device=device),
        "degree": DegreeRanker(),
    }
    metrics = {name: evaluate(ranker, graph, progress=progress) for name, ranker in rankers.items()}
    marks.append(time.perf_counter())

    record = Record(
        graph=graph.name,
        fingerprint=graph.fingerprint,
        digest=digest_arrays(arrays),
        preset=plan.preset,
        seed=plan.seed,
        settings=asdict(settings),
        schedule=asdict(plan.schedule),
        history=history,
        metrics=metrics,
        device=describe_device(device),
        seconds=dict(zip(("text", "training", "evaluation"), np.diff(marks).round(1).tolist(), strict=True)),
    )
    save_checkpoint(path, arrays, record)
    return record
