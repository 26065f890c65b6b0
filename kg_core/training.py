"""The training loop that every model shares."""

import copy
import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from kg_core.arrays import Ints
from kg_core.errors import UserError
from kg_core.graph import Graph, Part
from kg_core.progress import Progress, silent
from kg_core.ranker import Ranker
from kg_core.ranks import link_ranks
from kg_core.snapshots import Standing, restore_snapshot, save_snapshot

# A batch's links are hidden from message passing, so a batch must leave most of each relation in place.
MAX_BATCH_SHARE = 0.2
_WARM_UP_SHARE = 0.03


@dataclass(frozen=True, kw_only=True)
class Schedule:
    steps: int
    batch_size: int
    focus: float = 1.0  # how many times more often the links of the graph's questions are drawn
    by_quota: bool = True  # every relation is in every batch; a small batch cannot afford that
    steps_per_check: int = 100
    patience: int = 4  # checks without a better validation MRR before stopping
    validation_links: int = 2000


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
    draw_batch = Batches(graph, schedule).draw
    # Its own stream, so that validation links cannot shift the training batches.
    validation = _validation_sample(graph, schedule.validation_links, rng.spawn(1)[0])
    optimiser = learner.optimiser()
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
        losses.append(_step(learner, optimiser, draw_batch(rng), rng))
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


def _step(learner: Learner, optimiser: torch.optim.Optimizer, links: Ints, rng: np.random.Generator) -> float:
    learner.train()
    loss = learner.loss(links, rng)
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    return loss.item()


def seconds_per_step(learner: Learner, graph: Graph, schedule: Schedule, *, steps: int = 2) -> float:
    """The mean of a few real steps, after one that sets the optimiser up. They change the learner."""
    batches, optimiser, rng = Batches(graph, schedule), learner.optimiser(), np.random.default_rng(0)
    _step(learner, optimiser, batches.draw(rng), rng)
    start = time.perf_counter()
    for _ in range(steps):
        _step(learner, optimiser, batches.draw(rng), rng)
    return (time.perf_counter() - start) / steps


def steps_per_epoch(graph: Graph, schedule: Schedule) -> int:
    """The steps that draw as many links as the training split has."""
    return math.ceil(len(graph.training.edges) / Batches(graph, schedule).size)


class Batches:
    """Draws training links, relation by relation."""

    def __init__(self, graph: Graph, schedule: Schedule) -> None:
        links = graph.training.edges
        counts = np.bincount(links[:, 1], minlength=len(graph.relations))
        weights = np.where(graph.in_questions, schedule.focus, 1.0)
        shares = np.minimum(weights * schedule.batch_size / (weights @ counts), MAX_BATCH_SHARE)
        self._links = [links[links[:, 1] == relation] for relation in np.flatnonzero(counts)]
        quotas = (shares * counts)[counts > 0]
        self._by_quota = schedule.by_quota
        self._bounds = np.cumsum([0, *(np.ceil(quotas) if schedule.by_quota else quotas)])
        self.size = max(1, round(self._bounds[-1]))
        self._bounds *= self.size / self._bounds[-1]

    def draw(self, rng: np.random.Generator) -> Ints:
        # One random offset rounds the fractional quotas so that they keep their means and their sum.
        sizes = np.diff(np.floor(self._bounds + (0.5 if self._by_quota else rng.random()))).astype(int)
        return np.concatenate(
            [rng.choice(links, size, replace=False) for links, size in zip(self._links, sizes, strict=True)]
        )


def _validation_sample(graph: Graph, size: int, rng: np.random.Generator) -> Ints:
    """As many links of the graph's questions as of the rest, since a large graph would drown the former."""
    links = rng.permutation(graph.part(Part.VALID))
    if not len(links):
        raise UserError(f"{graph.name} has too few links to hold any out for validation.")
    asked = graph.in_questions[links[:, 1]]
    return np.concatenate([links[asked][:size], links[~asked][:size]])
