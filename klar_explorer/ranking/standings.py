"""One query's scores, and the order and ranks that follow from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from pandas.api.extensions import ExtensionArray

from kg_core.arrays import Bools, Floats, Ints, descending_order
from kg_core.builtin.source import GraphSource
from kg_core.degree import DegreeRanker
from kg_core.errors import UserError
from kg_core.graph import Graph
from klar_explorer.asking.questions import Question
from klar_explorer.models.model import Model
from klar_explorer.ranking import meaning
from klar_explorer.ranking.breakdown import Breakdown, break_down, relation_weights
from klar_explorer.ranking.evidence import Evidence, weigh_evidence
from klar_explorer.ranking.opinions import opinion_columns
from klar_explorer.ranking.readings import Readings
from klar_explorer.ranking.related_diseases import RelatedDiseases

HIDE_CHOICES = ("known", "linked", "none")
ORDER_CHOICES = ("score", "specific")


@dataclass(frozen=True, eq=False)
class Standings:
    graph: Graph
    source: GraphSource
    model: Model
    related: RelatedDiseases
    entity: int
    question: Question
    hide: str
    order: str = "score"
    compared: Mapping[str, Model] = field(default_factory=dict)  # the models whose own ranks are listed

    def __post_init__(self) -> None:
        if self.hide not in HIDE_CHOICES:
            raise UserError(f"hide must be one of {', '.join(HIDE_CHOICES)}, not {self.hide!r}.")
        if self.order not in ORDER_CHOICES:
            raise UserError(f"order must be one of {', '.join(ORDER_CHOICES)}, not {self.order!r}.")
        if self.order == "specific" and self.model.name == "degree":
            raise UserError("degree is popularity alone, so it has no order that is specific to a query.")

    @cached_property
    def relation_weights(self) -> Floats:
        return relation_weights(self.graph, self.entity, self.question)

    @cached_property
    def breakdown(self) -> Breakdown:
        return break_down(self.model, self._readings, self.question, self.relation_weights)

    @cached_property
    def scores(self) -> Floats:
        """[entity]."""
        return self.breakdown.scores()

    @cached_property
    def specificity(self) -> Floats:
        """[entity]: how far a score is above that of the new candidates that are as well connected."""
        if self.model.name == "degree":
            return np.zeros(len(self.scores))
        adjacency, answering = self.graph.adjacency, self.graph.reverse[list(self.question.relations)]
        degrees = [adjacency.counts[:, answering].sum(axis=1), adjacency.degrees]
        return meaning.beyond_popularity(self.scores, degrees, self.new)

    @cached_property
    def evidence(self) -> Evidence:
        return weigh_evidence(self.graph, self.entity, self.question)

    @cached_property
    def known(self) -> Bools:
        """The entities that already answer the question, in any part of the split."""
        return self._answering(self.graph)

    @cached_property
    def hidden(self) -> Bools:
        if self.hide == "known":
            return self.known
        hidden = np.zeros(len(self.graph.entities), dtype=bool)
        hidden[self.links[1]] = self.hide == "linked"
        return hidden

    @cached_property
    def ordered(self) -> Ints:
        """Every entity of the kind asked for, best first; ties go by id."""
        candidates = self.breakdown.candidates
        values = self.specificity if self.order == "specific" else self.scores
        return candidates[descending_order(values[candidates])]

    @cached_property
    def shown(self) -> Ints:
        return self.ordered[~self.hidden[self.ordered]]

    @cached_property
    def ranks(self) -> Ints:
        """[entity]: its place among those shown. A hidden one has the place that it would take."""
        ranks, shown = np.zeros(len(self.scores), dtype=int), ~self.hidden[self.ordered]
        ranks[self.ordered] = np.cumsum(shown) + ~shown
        return ranks

    @cached_property
    def new(self) -> Ints:
        candidates = self.breakdown.candidates
        return candidates[~self.known[candidates]]

    @property
    def hidden_count(self) -> int:
        return len(self.ordered) - len(self.shown)

    @property
    def relation_codes(self) -> str:
        return "|".join(map(self.graph.code, self.question.relations))

    def opinions(self, candidates: Ints) -> dict[str, ExtensionArray]:
        """Each compared model's own rank of these candidates, and the models' agreement."""
        return opinion_columns(self._compared_scores, candidates, self.shown)

    def degree_ranks(self, candidates: Ints) -> Ints:
        return meaning.places(self._popularity[candidates], self._popularity[self.shown])

    def answers_of(self, entities: Ints, graph: Graph | None = None) -> tuple[Ints, Ints]:
        """(entity, known answer) under this question."""
        rows, _, answers = (graph or self.graph).adjacency.answers_under(entities, self.question.known_by)
        return entities[rows], answers

    @cached_property
    def links(self) -> tuple[Ints, Ints]:
        """The directed relation and the target of each of the entity's edges."""
        return self.graph.adjacency.neighbours(np.array([self.entity]))[1:]

    @cached_property
    def _readings(self) -> Readings:
        return Readings(self.graph, self.entity, self.question.relations)

    @cached_property
    def _compared_scores(self) -> dict[str, Floats]:
        return {name: self._scores_of(model) for name, model in self.compared.items()}

    @cached_property
    def _popularity(self) -> Floats:
        return (self.relation_weights[:, None] * self._readings.scores(DegreeRanker()).numpy()).sum(axis=0)

    def _scores_of(self, model: Model) -> Floats:
        return break_down(model, self._readings, self.question, self.relation_weights).scores()

    def _answering(self, graph: Graph) -> Bools:
        answering = np.zeros(len(graph.entities), dtype=bool)
        answering[self.answers_of(np.array([self.entity]), graph)[1]] = True
        return answering
