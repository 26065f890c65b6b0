"""The training loop that every model shares."""

import copy
import math
import time
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from kg_core.arrays import Ints
from kg_core.batches import Batches, Schedule
from kg_core.device import device_of, mixed_precision
from kg_core.errors import UserError
from kg_core.graph import Graph, Part
from kg_core.memory import BatchLimit
from kg_core.progress import Progress, silent
from kg_core.ranker import Ranker
from kg_core.ranks import link_ranks
from kg_core.snapshots import Standing, restore_snapshot, save_snapshot

_WARM_UP_SHARE = 0.03


class Learner(Protocol):
    def loss(self, links: Ints, rng: np.random.Generator) -> Tensor: ...
    def optimiser(self) -> torch.optim.Optimizer: ...
    def ranker(self) -> Ranker: ...
    def train(self, mode: bool = True) -> Any: ...
    def state_dict(self) -> dict[str, Any]: ...
    def load_state_dict(self, state_dict: dict[str, Any]) -> Any: ...


def fit(
    learner: Learner,
    graph: Graph,
    schedule: Schedule,
    *,
    rng: np.random.Generator,
    progress: Progress = silent,
    snapshot: Path | None = None,
) -> list[dict[str, float]]:
    """Train, leave the learner at its best validation MRR, and return the record of each check.

    `snapshot` is written at each check, and training goes on from it if it is there already.
    """
    graph = graph.up_to(Part.VALID)
    stepper = Stepper(learner, Batches(graph, schedule))
    # Its own stream, so that validation links cannot shift the training batches.
    validation = _validation_sample(graph, schedule.validation_links, rng.spawn(1)[0])
    optimiser = stepper.optimiser
    rates, warm_up = (
        [group["lr"] for group in optimiser.param_groups],
        math.ceil(_WARM_UP_SHARE * schedule.steps),
    )
    standing = (
        restore_snapshot(snapshot, learner, optimiser, rng) if snapshot and snapshot.exists() else Standing()
    )
    losses, note = [], ""

    def finished() -> bool:
        return bool(standing.history) and (
            standing.step == schedule.steps or standing.stale >= schedule.patience
        )

    step = standing.step
    while not finished():
        step += 1
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * min(step / warm_up, 1 - (step - 1) / schedule.steps)
        losses.append(stepper.step(rng))
        if not math.isfinite(losses[-1]):
            raise UserError(
                f"Training diverged at step {step}: the loss is {losses[-1]}. Try another --seed."
            )
        if step % schedule.steps_per_check == 0 or step == schedule.steps:
            learner.train(False)
            mrr = float(np.mean(1 / link_ranks(learner.ranker(), graph, validation)))
            standing.history.append({"step": step, "loss": float(np.mean(losses)), "validation_mrr": mrr})
            losses, note = [], f"validation MRR {mrr:.3f}"
            if not standing.stale:
                standing.best_state = copy.deepcopy(learner.state_dict())
            if snapshot:
                save_snapshot(snapshot, standing, learner, optimiser, rng)
        progress("Training", step, step if finished() else schedule.steps, note)
    learner.load_state_dict(dict(standing.best_state))
    learner.train(False)
    return standing.history


def rate_groups(model: nn.Module, tables: list[nn.Parameter], rate: float) -> list[dict[str, Any]]:
    """An optimiser's groups: the embedding tables at their own rate, and the rest of the model."""
    rest = [parameter for parameter in model.parameters() if all(parameter is not table for table in tables)]
    return [{"params": tables, "lr": rate}, {"params": rest}]


class Stepper:
    """Takes training steps. A batch that the device cannot hold is split, and its gradients are added up."""

    def __init__(self, learner: Learner, batches: Batches) -> None:
        self._learner, self._batches, self._limit = learner, batches, BatchLimit(batches.size)
        self.optimiser = learner.optimiser()

    def step(self, rng: np.random.Generator) -> float:
        """Returns the loss."""
        self._learner.train()
        links = self._batches.draw(rng)
        loss = self._limit.attempt(lambda size: self._gradients(links, math.ceil(len(links) / size), rng))
        self.optimiser.step()
        return loss

    def _gradients(self, links: Ints, pieces: int, rng: np.random.Generator) -> float:
        self.optimiser.zero_grad()
        total = 0.0
        for first in range(pieces):
            piece = links[first::pieces]  # so that each has its share of every relation
            # bfloat16 has the range of float32, so no gradient needs scaling.
            with mixed_precision(device_of(self.optimiser), torch.bfloat16):
                loss = self._learner.loss(piece, rng) * (len(piece) / len(links))
            loss.backward()
            total += loss.item()
        return total


def seconds_per_step(learner: Learner, graph: Graph, schedule: Schedule, *, steps: int = 2) -> float:
    """The mean of a few real steps, after one that sets the optimiser up. They change the learner."""
    stepper, rng = Stepper(learner, Batches(graph, schedule)), np.random.default_rng(0)
    stepper.step(rng)
    start = time.perf_counter()
    for _ in range(steps):
        stepper.step(rng)
    return (time.perf_counter() - start) / steps


def _validation_sample(graph: Graph, size: int, rng: np.random.Generator) -> Ints:
    """As many links of the graph's questions as of the rest, since a large graph would drown the former."""
    links = rng.permutation(graph.part(Part.VALID))
    if not len(links):
        raise UserError(f"{graph.name} has too few links to hold any out for validation.")
    asked = graph.in_questions[links[:, 1]]
    return np.concatenate([links[asked][:size], links[~asked][:size]])
