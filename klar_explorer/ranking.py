"""One query's candidates in order, and the tables made from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from kg_core.arrays import Bools, Floats, Ints, descending_order
from kg_core.degree import DegreeRanker
from kg_core.errors import UserError
from kg_core.graph import Graph
from kg_core.paths import describe_step
from klar_explorer import meaning
from klar_explorer.breakdown import Breakdown, break_down, relation_weights
from klar_explorer.evidence import Evidence, weak_opinions, weigh_evidence
from klar_explorer.models import Model
from klar_explorer.opinions import opinion_columns
from klar_explorer.questions import Question
from klar_explorer.readings import Readings
from klar_explorer.related_diseases import RelatedDiseases

HIDE_CHOICES = ("known", "linked", "none")
ORDER_CHOICES = ("score", "specific")
SCORE_DECIMALS = 4


@dataclass(frozen=True, eq=False)
class Ranking:
    graph: Graph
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
        return meaning.beyond_popularity(self.scores, degrees, self._new)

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
        hidden[self._links[1]] = self.hide == "linked"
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

    def table(self, top: int | None) -> pd.DataFrame:
        """The best candidates that are not hidden, ranked from 1."""
        if top is not None and (not isinstance(top, Integral) or top < 1):
            raise UserError(f"top must be a whole number of at least 1, not {top!r}.")
        candidates = self.shown[:top]
        return self._rows(candidates, np.arange(1, len(candidates) + 1))

    def known_answers(self) -> pd.DataFrame:
        """The known and the hidden answers, each with the rank that it would take among the new candidates.

        Only those that were held out of training (`in_training` is false) are a fair test of the model.
        """
        listed = (self.known | self.hidden)[self.ordered]
        candidates = self.ordered[listed]
        table = self._rows(candidates, np.cumsum(~listed)[listed] + 1)
        return table.assign(
            known=self.known[candidates], in_training=self._answering(self.graph.training)[candidates]
        )

    def opinions(self, candidates: Ints) -> dict[str, ExtensionArray]:
        """Each compared model's own rank of these candidates, and the models' agreement."""
        return opinion_columns(self._compared_scores, candidates, self.shown)

    def direct_links(self, candidate: int) -> list[int]:
        """The directed relations from the entity to the candidate."""
        relations, targets = self._links
        return relations[targets == candidate].tolist()

    @cached_property
    def _readings(self) -> Readings:
        return Readings(self.graph, self.entity, self.question.relations)

    @cached_property
    def _compared_scores(self) -> dict[str, Floats]:
        return {
            name: break_down(model, self._readings, self.question, self.relation_weights).scores()
            for name, model in self.compared.items()
        }

    @cached_property
    def _popularity(self) -> Floats:
        return (self.relation_weights[:, None] * self._readings.scores(DegreeRanker()).numpy()).sum(axis=0)

    @cached_property
    def _links(self) -> tuple[Ints, Ints]:
        return self.graph.adjacency.neighbours(np.array([self.entity]))[1:]

    @cached_property
    def _new(self) -> Ints:
        candidates = self.breakdown.candidates
        return candidates[~self.known[candidates]]

    def _answering(self, graph: Graph) -> Bools:
        answering = np.zeros(len(graph.entities), dtype=bool)
        answering[self._answers_of(graph, np.array([self.entity]))[1]] = True
        return answering

    def _answers_of(self, graph: Graph, entities: Ints) -> tuple[Ints, Ints]:
        relations = self.question.known_by
        askers = np.repeat(entities, len(relations))
        rows, answers = graph.adjacency.answers(askers, np.tile(relations, len(entities)))
        return askers[rows], answers

    def _rows(self, candidates: Ints, ranks: Ints) -> pd.DataFrame:
        graph, entities, rows = self.graph, self.graph.entities, candidates.tolist()
        links, cautions = self._known_links(candidates), self._cautions(candidates)
        paths = self.breakdown.best_paths(candidates)
        return pd.DataFrame(
            {
                "rank": ranks,
                "query_id": entities.ids[self.entity],
                "query_name": entities.names[self.entity],
                "relation": "|".join(map(graph.code, self.question.relations)),
                "candidate_id": [entities.ids[row] for row in rows],
                "candidate_name": [entities.names[row] for row in rows],
                "candidate_kind": [entities.kinds[row] for row in rows],
                "score": self.scores[candidates].round(SCORE_DECIMALS),
                "known_links": ["; ".join(links.get(row, ())) for row in rows],
                "graph": graph.name,
                "model": self.model.name,
                "checkpoint": self.model.checkpoint,
                "caution": [
                    "; ".join(filter(None, [entities.notes[row], cautions.get(row)])) for row in rows
                ],
                "query_evidence": str(self.evidence),
                **self._meanings(candidates),
                "best_path": [
                    paths[row].sentence(graph, details=True) if row in paths else "" for row in rows
                ],
                **self.opinions(candidates),
            }
        )

    def _meanings(self, candidates: Ints) -> dict[str, Floats | Ints]:
        scores, weights, popularity = self.scores, self.relation_weights, self._popularity
        curves = [self.model.curve(relation) for relation in self.question.relations]
        return {
            "percentile": meaning.percentiles(scores[candidates], scores[self.shown]).round(3),
            "enrichment": meaning.enrichments(scores[candidates], scores[self._new], curves, weights),
            "degree_rank": meaning.places(popularity[candidates], popularity[self.shown]),
            "specificity": self.specificity[candidates].round(SCORE_DECIMALS),
        }

    def _known_links(self, candidates: Ints) -> dict[int, list[str]]:
        relations, targets = self._links
        wanted = np.isin(targets, candidates)
        links: dict[int, list[str]] = {}
        for relation, target in zip(relations[wanted].tolist(), targets[wanted].tolist(), strict=True):
            clause = describe_step(self.graph, self.entity, relation, target, details=True)
            links.setdefault(target, []).append(f"{clause} [{self.graph.code(relation)}]")
        return links

    def _cautions(self, candidates: Ints) -> dict[int, str]:
        """Marks the new candidates whose link is already known under a closely related disease name."""
        if self.graph.entities.kinds[self.entity] == "disease":
            relatives, flagged = self._answers_of(self.graph, self.related.pairs(np.array([self.entity]))[1])
        else:
            relatives, flagged = self.related.pairs(np.flatnonzero(self.known))
        wanted = np.isin(flagged, candidates) & ~self.known[flagged]
        names = self.graph.entities.names
        # Backwards, so that the closest name is the one kept.
        pairs = zip(flagged[wanted][::-1].tolist(), relatives[wanted][::-1].tolist(), strict=True)
        return {candidate: f"already known for {names[relative]}" for candidate, relative in pairs}
