"""What a training job will do, checked before it starts."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from kg_core.batches import Schedule, steps_per_epoch
from kg_core.catalogue import graph_source
from kg_core.device import choose_device, describe_device
from kg_core.errors import UserError
from kg_core.graph import Graph
from klar_explorer.install import fetch_graph
from klar_explorer.models.checkpoints import fits
from klar_explorer.models.consensus import CONSENSUS_PARTS
from klar_explorer.models.model import check_model_name
from klar_explorer.training.presets import Recipe, preset_for


@dataclass(frozen=True, kw_only=True)
class Plan:
    graph: Graph
    models: tuple[str, ...]  # in the order of training
    preset: str
    recipe: Recipe
    seed: int
    device: torch.device
    snapshot: Path | None = None  # where the model being trained keeps its place

    def __str__(self) -> str:
        return (
            f"Training {', then '.join(self.models)} on {self.graph.name} "
            f"({len(self.graph.training.edges):,} training links) on the {describe_device(self.device)}."
        )


def plan_training(
    graph_name: str,
    *,
    model: str | None = None,
    preset: str = "cpu",
    seed: int = 0,
    epochs: int | None = None,
    device: str | None = None,
    text_encoder: str | None = None,
    bert: str | None = None,
    sampled: bool = True,
) -> Plan:
    if model is not None:
        check_model_name(model)
    if model == "degree":
        raise UserError("degree only counts links, so there is nothing to train.")
    chosen_device, graph = choose_device(device), fetch_graph(graph_name)
    recipe = preset_for(preset, graph, graph_source(graph_name))
    text_encoder = text_encoder or os.environ.get("KLAR_TEXT_ENCODER")
    bert = bert or os.environ.get("KLAR_BERT")

    def limited(schedule: Schedule, epochs: int | None = epochs) -> Schedule:
        return replace(schedule, steps=epochs * steps_per_epoch(graph, schedule)) if epochs else schedule

    recipe = replace(
        recipe,
        klar=replace(recipe.klar, text_encoder=text_encoder or recipe.klar.text_encoder),
        klar_schedule=limited(recipe.klar_schedule),
        mucos=replace(
            recipe.mucos,
            bert=bert or recipe.mucos.bert,
            text_encoder=text_encoder or recipe.mucos.text_encoder,
            sampled=sampled,
        ),
        mucos_schedule=limited(recipe.mucos_schedule, epochs or recipe.mucos_epochs),
        complex_schedule=limited(recipe.complex_schedule),
    )
    models = _models_to_train(graph, model)
    if not sampled and "mucos" not in models:
        raise UserError("--unsampled is a setting of mucos, which this would not train. Use --model mucos.")
    return Plan(graph=graph, models=models, preset=preset, recipe=recipe, seed=seed, device=chosen_device)


def _models_to_train(graph: Graph, model: str | None) -> tuple[str, ...]:
    if model is None:
        return (*CONSENSUS_PARTS, "consensus")
    missing = [part for part in CONSENSUS_PARTS if not fits(graph, part)]
    if model == "consensus":
        return (*missing, "consensus")
    # A blend holds only for the weights that it was fitted to.
    if model in CONSENSUS_PARTS and "paths" not in missing and fits(graph, "consensus"):
        return (model, "consensus")
    return (model,)
