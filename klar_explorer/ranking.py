"""One query's candidates in order."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from kg_core.arrays import Bools, Floats, Ints, descending_order
from kg_core.builtin.source import GraphSource
from kg_core.degree import DegreeRanker
from kg_core.errors import UserError
from kg_core.graph import Graph
from kg_core.path_finder import PathFinder
from kg_core.paths import Path
from klar_explorer import meaning
from klar_explorer.breakdown import Breakdown, break_down, relation_weights
from klar_explorer.columns import candidate_table
from klar_explorer.evidence import Evidence, weak_opinions, weigh_evidence
from klar_explorer.models import Model
from klar_explorer.opinions import opinion_columns
from klar_explorer.questions import Question
from klar_explorer.readings import Readings
from klar_explorer.related_diseases import RelatedDiseases

HIDE_CHOICES = ("known", "linked", "none")
ORDER_CHOICES = ("score", "specific")
_NO_MODELS: Mapping[str, Model] = MappingProxyType({})


@dataclass(frozen=True, eq=False)
class Ranking:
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
    def caveat(self) -> str:
        if {self.graph.entities.kinds[self.entity], *self.question.answer_kinds} != {"disease", "drug"}:
            return ""
        return "A drug can rank high by acting on the right targets in the wrong direction, and so do harm."

    @property
    def opinion_caveat(self) -> str:
        others = {name: model for name, model in self.compared.items() if name != self.model.name}
        return weak_opinions(others, self.entity, self.question)

    @property
    def relation_codes(self) -> str:
        return "|".join(map(self.graph.code, self.question.relations))

    def known_answers(self) -> pd.DataFrame:
        """The known and the hidden answers, each with the rank that it would take among the new candidates.

        Only those that were held out of training (`in_training` is false) are a fair test of the model.
        """
        listed = (self.known | self.hidden)[self.ordered]
        candidates = self.ordered[listed]
        return candidate_table(self, candidates).assign(
            rank=np.cumsum(~listed)[listed] + 1,
            known=self.known[candidates],
            in_training=self._trained_on[candidates],
        )

    def status(self, candidate: int) -> str:
        if not self.known[candidate]:
            return "new"
        return "known, trained on" if self._trained_on[candidate] else "known, held out"

    def opinions(self, candidates: Ints) -> dict[str, ExtensionArray]:
        """Each compared model's own rank of these candidates, and the models' agreement."""
        return opinion_columns(self._compared_scores, candidates, self.shown)

    def degree_ranks(self, candidates: Ints) -> Ints:
        return meaning.places(self._popularity[candidates], self._popularity[self.shown])

    def ranks_by_model(self, candidate: int, others: Mapping[str, Model] = _NO_MODELS) -> dict[str, int]:
        """By this model, those compared, any others, and popularity. Equal scores share a rank."""
        scores = {self.model.name: self.scores} | self._compared_scores
        scores |= {name: self._scores_of(model) for name, model in others.items() if name not in scores}
        return {
            name: int(meaning.places(own[[candidate]], own[self.shown])[0])
            for name, own in (scores | {"degree": self._popularity}).items()
        }

    def context_paths(self, candidate: int, *, limit: int, through: int | None = None) -> list[Path]:
        """Short paths of the forms that the score does not count."""
        counted = [term.metapath.relations for term in self.breakdown.terms if term.metapath]
        return self.finder.paths_to(candidate, limit=limit, through=through, besides=counted)

    def telling_paths(self, candidate: int, limit: int) -> list[Path]:
        """Those that raised its score, and then any other."""
        found = list(dict.fromkeys(self.breakdown.leading_paths(candidate, limit)))
        if len(found) < limit:
            found += self.finder.paths_to(candidate, limit=limit)
        return list(dict.fromkeys(found))[:limit]

    def answers_of(self, entities: Ints, graph: Graph | None = None) -> tuple[Ints, Ints]:
        """(entity, known answer) under this question."""
        relations = self.question.known_by
        askers = np.repeat(entities, len(relations))
        rows, answers = (graph or self.graph).adjacency.answers(askers, np.tile(relations, len(entities)))
        return askers[rows], answers

    @cached_property
    def links(self) -> tuple[Ints, Ints]:
        """The directed relation and the target of each of the entity's edges."""
        return self.graph.adjacency.neighbours(np.array([self.entity]))[1:]

    @cached_property
    def finder(self) -> PathFinder:
        return PathFinder(self.graph, self.entity)

    @cached_property
    def _readings(self) -> Readings:
        return Readings(self.graph, self.entity, self.question.relations)

    @cached_property
    def _compared_scores(self) -> dict[str, Floats]:
        return {name: self._scores_of(model) for name, model in self.compared.items()}

    @cached_property
    def _popularity(self) -> Floats:
        return (self.relation_weights[:, None] * self._readings.scores(DegreeRanker()).numpy()).sum(axis=0)

    @cached_property
    def _trained_on(self) -> Bools:
        return self._answering(self.graph.training)

    def _scores_of(self, model: Model) -> Floats:
        return break_down(model, self._readings, self.question, self.relation_weights).scores()

    def _answering(self, graph: Graph) -> Bools:
        answering = np.zeros(len(graph.entities), dtype=bool)
        answering[self.answers_of(np.array([self.entity]), graph)[1]] = True
        return answering
