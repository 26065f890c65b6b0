"""Loads a graph's models from their checkpoints."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from kg_core.archive import Arrays, with_prefix
from kg_core.complex import ComplexRanker
from kg_core.degree import DegreeRanker
from kg_core.enrichment import curves_from_arrays
from kg_core.errors import UserError
from kg_core.graph import Graph
from kg_core.memory import naming_lack_of_memory
from kg_core.path_ranker import PathRanker
from kg_core.ranker import Ranker
from klar_core.insight import Insight
from klar_core.ranker import KlarRanker
from klar_explorer.models.checkpoints import (
    INSIGHT,
    TRAINED_MODELS,
    NotTrainedError,
    find_checkpoint,
    fits,
    load_checkpoint,
)
from klar_explorer.models.consensus import CONSENSUS_PARTS, ConsensusRanker
from klar_explorer.models.model import Model, check_model_name
from mucos_core.ranker import MucosRanker
from mucos_core.settings import MucosSettings


class Models(ABC):
    @abstractmethod
    def get(self, name: str | None = None) -> Model:
        """Raises NotTrainedError if there is no such model."""

    def trained_parts(self) -> dict[str, Model]:
        """Those of the consensus's parts that have a checkpoint."""
        return self.trained(CONSENSUS_PARTS)

    def trained(self, names: Sequence[str] = TRAINED_MODELS) -> dict[str, Model]:
        """Those of these models that can be served."""
        models = {}
        for name in names:
            with suppress(NotTrainedError):
                models[name] = self.get(name)
        return models


class ModelStore(Models):
    """One graph's models, each loaded once, and again whenever any has been retrained."""

    def __init__(self, graph: Graph, device: torch.device, *, staged: Path | None = None) -> None:
        """The checkpoints in `staged` come before those in use."""
        self._graph, self._device, self._staged = graph, device, staged
        self._loaded: tuple[object, dict[str, Model]] = (None, {})

    def get(self, name: str | None = None) -> Model:
        """By default the consensus; or KLaR, where there is no blend of the current one; or paths."""
        if name is None:
            for fallback in ("consensus", "klar", "paths"):
                with suppress(NotTrainedError):
                    return self.get(fallback)
            return self.get("klar")  # to say how to train it
        check_model_name(name)
        paths = map(self._find, TRAINED_MODELS)
        written = [path and (path, path.stat().st_mtime_ns) for path in paths]
        if self._loaded[0] != written:
            self._loaded = written, {}
        models = self._loaded[1]
        if name not in models:
            models[name] = self._load(name)
        return models[name]

    def names(self) -> list[str]:
        """The models that have a checkpoint, the default first, without loading the others."""
        found = [name for name in TRAINED_MODELS if fits(self._graph, name)]
        with suppress(UserError):  # the page that needs it will say what is wrong
            return list(dict.fromkeys([self.get().name, *found]))
        return found

    def _find(self, name: str) -> Path | None:
        if self._staged and (path := self._staged / f"{name}.safetensors").is_file():
            return path
        return find_checkpoint(self._graph.name, name)

    def _load(self, name: str) -> Model:
        graph = self._graph
        if name == "degree":
            return Model(name, graph, DegreeRanker())
        if (path := self._find(name)) is None:
            option = f" --model {name}" * (name != "klar")
            raise NotTrainedError(
                f"{graph.name} has no trained {name} model yet: run `klar train {graph.name}{option}`."
            )
        arrays, record = load_checkpoint(path, graph, name)
        parts = {part: self.get(part) for part in record.parts}
        if record.parts != digests_of(parts):
            raise NotTrainedError(
                f"The {name} of {graph.name} was fitted to other weights than those in use: "
                f"run `klar train {graph.name} --model {name}`."
            )
        with naming_lack_of_memory():
            ranker = build_ranker(name, arrays, record.settings, graph, parts, self._device)
        explaining = with_prefix(arrays, INSIGHT)
        insight = Insight.from_arrays(explaining, graph) if explaining else None
        return Model(name, graph, ranker, record, parts, curves_from_arrays(arrays), insight)


class HeldModels(Models):
    """Models in memory only, for an edited graph that no checkpoint fits. The last is the default."""

    def __init__(self, models: Mapping[str, Model]) -> None:
        self._models = models

    def get(self, name: str | None = None) -> Model:
        name = name or list(self._models)[-1]
        if name not in self._models:
            raise NotTrainedError(f"Only {', '.join(self._models)} can rank this, not {name}.")
        return self._models[name]


def digests_of(models: Mapping[str, Model]) -> dict[str, str]:
    return {name: model.record.digest for name, model in models.items() if model.record}


def build_ranker(
    name: str,
    arrays: Arrays,
    settings: Mapping[str, Any],
    graph: Graph,
    parts: Mapping[str, Model],
    device: torch.device,
) -> Ranker:
    if name == "klar":
        return KlarRanker.from_arrays(arrays, graph, top_k=settings["top_k"], device=device)
    if name == "mucos":
        return MucosRanker.from_arrays(arrays, graph, MucosSettings(**settings), device=device)
    if name == "complex":
        return ComplexRanker.from_arrays(arrays, graph, device=device)
    if name == "paths":
        return PathRanker.from_arrays(arrays, device)
    return ConsensusRanker.from_arrays(arrays, {part: model.ranker for part, model in parts.items()}, device)
