"""The `paths` model: a weighted sum of log degree and log(1 + x / mean x) of each metapath's count x."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor

from kg_core.archive import Arrays, with_prefix
from kg_core.arrays import Floats, Ints
from kg_core.device import CPU, as_index
from kg_core.edits import Extended
from kg_core.graph import Graph
from kg_core.metapaths import Metapath
from kg_core.path_counts import PathCounter
from kg_core.ranker import QUERIES_PER_PASS

_DESCRIBED = "described."
_COUNTERS: WeakKeyDictionary[Graph, PathCounter] = WeakKeyDictionary()


def counter_for(graph: Graph) -> PathCounter:
    """One for as long as the graph lives, since it keeps the matrices that it has built."""
    if graph not in _COUNTERS:
        _COUNTERS[graph] = (
            counter_for(graph.base).with_entity(graph) if isinstance(graph, Extended) else PathCounter(graph)
        )
    return _COUNTERS[graph]


@dataclass(frozen=True)
class Formula:
    """How one directed relation is scored."""

    relation: int
    metapaths: list[Metapath]
    means: Floats  # [metapath]
    weights: Floats  # [feature]: degree, then each metapath

    def features(self, counter: PathCounter, entities: Ints) -> Iterator[Tensor]:
        """[candidate, entity] for each feature."""
        yield counter.degrees(entities, self.relation).log1p_()
        counted = counter.count(entities, self.relation, self.metapaths)
        for counts, mean in zip(counted, self.means.tolist(), strict=True):
            yield counts.div_(mean).add_(1).log_()

    def features_of(self, counter: PathCounter, entity: int) -> Floats:
        """[feature, candidate]."""
        return torch.stack(list(self.features(counter, np.array([entity]))))[:, :, 0].numpy()


@dataclass(frozen=True, eq=False)
class PathRanker:
    formulas: Mapping[int, Formula]
    described: Mapping[int, Formula] = field(default_factory=dict)  # for an entity that is not in the graph
    device: torch.device = CPU  # where a batch's paths are counted

    def for_descriptions(self) -> "PathRanker":
        return PathRanker({**self.formulas, **self.described}, device=self.device)

    def score(self, evidence: Graph, entities: Ints, relations: Ints) -> Tensor:
        counter, device = counter_for(evidence).on(self.device), self.device
        scores = torch.full((len(entities), len(evidence.entities)), -torch.inf, device=device)
        for relation in self.formulas.keys() & set(relations.tolist()):
            formula, candidates = self.formulas[relation], as_index(counter.candidates(relation), device)
            asking = np.flatnonzero(relations == relation)
            for rows in np.split(asking, range(QUERIES_PER_PASS, len(asking), QUERIES_PER_PASS)):
                total = torch.zeros(len(candidates), len(rows), device=device)
                features = formula.features(counter, entities[rows])
                for feature, weight in zip(features, formula.weights.tolist(), strict=True):
                    total.add_(feature, alpha=weight)
                scores[as_index(rows[:, None], device), candidates] = total.T
        return scores

    def to_arrays(self) -> Arrays:
        arrays: dict[str, Ints | Floats] = {}
        for relation, formula in self.formulas.items():
            rows = [[own.look_alike, *own.relations, -1, -1][:4] for own in formula.metapaths]
            arrays[f"metapaths.{relation}"] = np.array(rows, dtype=np.int16).reshape(-1, 4)
            arrays[f"means.{relation}"], arrays[f"weights.{relation}"] = formula.means, formula.weights
        if self.described:
            arrays |= {_DESCRIBED + name: own for name, own in PathRanker(self.described).to_arrays().items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays, device: torch.device = CPU) -> "PathRanker":
        formulas = {}
        for relation in sorted(int(name.split(".")[1]) for name in arrays if name.startswith("metapaths.")):
            metapaths = [
                Metapath(tuple(step for step in steps if step >= 0), bool(look_alike))
                for look_alike, *steps in arrays[f"metapaths.{relation}"].tolist()
            ]
            formulas[relation] = Formula(
                relation, metapaths, arrays[f"means.{relation}"], arrays[f"weights.{relation}"]
            )
        described = with_prefix(arrays, _DESCRIBED)
        return cls(formulas, cls.from_arrays(described).formulas if described else {}, device)
