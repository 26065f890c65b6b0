"""The models that can be asked for by name."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from kg_core.enrichment import Curve, measure_curve
from kg_core.errors import UserError
from kg_core.evaluation import query_budget, within_budget
from kg_core.graph import Graph
from kg_core.path_ranker import PathRanker
from kg_core.ranker import Ranker
from klar_core.insight import Insight
from klar_core.ranker import KlarRanker
from klar_explorer.models.checkpoints import (
    TRAINED_MODELS,
    Record,
)
from klar_explorer.models.consensus import ConsensusRanker
from mucos_core.ranker import MucosRanker

MODELS = (*TRAINED_MODELS, "degree")
MODEL_NAMES = {
    "consensus": "Consensus",
    "klar": "KLaR",
    "mucos": "MuCoS",
    "paths": "Paths",
    "complex": "ComplEx",
    "degree": "Popularity",
}
MODEL_SUMMARIES = {
    "consensus": "a blend of neural models, path counts and popularity, fitted on validation links",
    "klar": "a graph neural network fused with text, and scored by a mixture of experts",
    "mucos": "a BERT that reads the query's best connected neighbours",
    "paths": "weighted counts of paths of up to three steps, with hubs played down",
    "complex": "a baseline that learns one vector for each entity",
    "degree": "a baseline that counts each candidate's known links, whatever the query",
}
_SAMPLED_LINKS, _FEWEST_SAMPLED = 5000, 500


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    graph: Graph
    ranker: Ranker
    record: Record | None = None  # degree has no checkpoint
    parts: Mapping[str, "Model"] = field(default_factory=dict)
    curves: dict[int, Curve | None] = field(default_factory=dict)
    insight: Insight | None = None  # KLaR's, unless its checkpoint is of format 1 or 2

    @property
    def checkpoint(self) -> str:
        return self.record.label if self.record else ""

    @property
    def path_ranker(self) -> PathRanker | None:
        """The part of the model that reads paths, if it has one."""
        ranker = self.ranker.paths if isinstance(self.ranker, ConsensusRanker) else self.ranker
        return ranker if isinstance(ranker, PathRanker) else None

    @property
    def relation_ranker(self) -> MucosRanker:
        if not isinstance(self.ranker, MucosRanker):
            raise UserError(f"{self.name} cannot predict a pair's relation. Only mucos does.")
        return self.ranker

    @property
    def expert_ranker(self) -> KlarRanker:
        assert isinstance(self.ranker, KlarRanker)
        return self.ranker

    @property
    def test_sample(self) -> int | None:
        """How many test links it is measured on by default: paths or contexts for all can take an hour."""
        slow = self.path_ranker or isinstance(self.ranker, MucosRanker) or query_budget(self.graph) < 1
        return within_budget(self.graph, _SAMPLED_LINKS, fewest=_FEWEST_SAMPLED) if slow else None

    def curve(self, relation: int) -> Curve | None:
        """The stored enrichment, or else that measured now on validation links."""
        if relation not in self.curves:
            self.curves[relation] = measure_curve(self.ranker, self.graph, relation)
        return self.curves[relation]


def check_model_name(name: str) -> None:
    if name not in MODELS:
        raise UserError(f"There is no model called {name!r}. The models are {', '.join(MODELS)}.")
