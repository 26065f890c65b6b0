"""The models that can be asked for by name."""

from dataclasses import dataclass

import torch

from kg_core.degree import DegreeRanker
from kg_core.errors import UserError
from kg_core.graph import Graph
from kg_core.ranker import Ranker
from klar_core.ranker import KlarRanker
from klar_explorer.checkpoints import NotTrainedError, Record, find_checkpoint, load_checkpoint

MODELS = ("klar", "degree")
DEFAULT_MODEL = "klar"


@dataclass(frozen=True)
class Model:
    name: str
    ranker: Ranker
    record: Record | None = None  # the baseline has no checkpoint

    @property
    def checkpoint(self) -> str:
        return self.record.label if self.record else ""


def check_model_name(name: str) -> None:
    if name not in MODELS:
        raise UserError(f"There is no model called {name!r}. The models are {', '.join(MODELS)}.")


def load_model(name: str, graph: Graph, device: torch.device) -> Model:
    check_model_name(name)
    if name == "degree":
        return Model(name, DegreeRanker())
    if (path := find_checkpoint(graph.name)) is None:
        raise NotTrainedError(f"{graph.name} has no trained model yet: run `klar train {graph.name}`.")
    arrays, record = load_checkpoint(path, graph)
    return Model(
        name, KlarRanker.from_arrays(arrays, graph, top_k=record.settings["top_k"], device=device), record
    )
