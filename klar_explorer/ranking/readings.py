"""What the models make of one query, computed once however many rankings use it."""

import numpy as np
from torch import Tensor

from kg_core.arrays import Floats
from kg_core.graph import Graph
from kg_core.path_ranker import Formula, counter_for
from kg_core.ranker import Ranker
from mucos_core.ranker import MucosRanker


class Readings:
    """Paths and contexts use every known edge, held out or not: nothing is being measured here."""

    def __init__(self, graph: Graph, entity: int, relations: tuple[int, ...]) -> None:
        self.graph, self.entity, self.relations = graph, entity, np.array(relations)
        self._scores: dict[Ranker, Tensor] = {}
        self._features: dict[object, Floats] = {}

    def scores(self, ranker: Ranker) -> Tensor:
        """[relation, entity], on the CPU."""
        if ranker not in self._scores:
            score = ranker.score_with_known if isinstance(ranker, MucosRanker) else ranker.score
            askers = np.full(len(self.relations), self.entity)
            self._scores[ranker] = score(self.graph, askers, self.relations).cpu()
        return self._scores[ranker]

    def features(self, formula: Formula) -> Floats:
        """[feature, candidate of its relation]. The consensus and `paths` differ only in their weights."""
        key = formula.relation, tuple(formula.metapaths), formula.means.tobytes()
        if key not in self._features:
            self._features[key] = formula.features_of(counter_for(self.graph), self.entity)
        return self._features[key]
