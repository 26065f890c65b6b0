"""All that a training loop needs to go on exactly where it stopped. No pickle."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from kg_core.archive import ArchiveError, digest_of, read_archive, write_archive
from kg_core.device import device_of
from kg_core.vectors import state_from


@dataclass
class Standing:
    """Where the loop is after a validation check."""

    history: list[dict[str, float]] = field(default_factory=list)
    best_state: Mapping[str, Tensor] = field(default_factory=dict)

    @property
    def step(self) -> int:
        return int(self.history[-1]["step"]) if self.history else 0

    @property
    def stale(self) -> int:
        """The checks since the best one. There must have been a check."""
        return len(self.history) - 1 - int(np.argmax([own["validation_mrr"] for own in self.history]))


def save_snapshot(
    path: Path, standing: Standing, learner: Any, optimiser: torch.optim.Optimizer, rng: np.random.Generator
) -> None:
    moments = {
        f"{at}.{name}": own
        for at, state in optimiser.state_dict()["state"].items()
        for name, own in state.items()
    }
    generators = {"cpu": torch.get_rng_state()}
    if (device := device_of(optimiser)).type != "cpu":
        generators["device"] = torch.get_device_module(device).get_rng_state(device)
    groups = {
        "now.": learner.state_dict(),
        "best.": standing.best_state,
        "moments.": moments,
        "random.": generators,
    }
    # A count of steps has no dimensions, which the file would not keep.
    arrays = {
        prefix + name: np.atleast_1d(own.cpu().numpy())
        for prefix, group in groups.items()
        for name, own in group.items()
    }
    write_archive(
        path,
        arrays,
        {"history": standing.history, "rng": rng.bit_generator.state, "digest": digest_of(arrays)},
    )


def restore_snapshot(
    path: Path, learner: Any, optimiser: torch.optim.Optimizer, rng: np.random.Generator
) -> Standing:
    arrays, record = read_archive(path)
    if record.get("digest") != digest_of(arrays):
        raise ArchiveError(f"{path} is damaged. Train without --resume.")
    learner.load_state_dict(state_from(arrays, "now."))
    moments: dict[int, dict[str, Tensor]] = {}
    for key, own in state_from(arrays, "moments.").items():
        at, name = key.split(".")
        moments.setdefault(int(at), {})[name] = own[0] if name == "step" else own
    optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
    generators = state_from(arrays, "random.")
    torch.set_rng_state(generators["cpu"])
    if (device := device_of(optimiser)).type != "cpu":
        torch.get_device_module(device).set_rng_state(generators["device"], device)
    rng.bit_generator.state = record["rng"]
    return Standing(record["history"], state_from(arrays, "best."))
