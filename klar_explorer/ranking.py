"""One query's candidates in order, and the tables made from them."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np
import pandas as pd

from kg_core.arrays import Bools, Floats, Ints, descending_order
from kg_core.errors import UserError
from kg_core.graph import Graph
from kg_core.paths import describe_step
from klar_explorer.evidence import Evidence, weigh_evidence
from klar_explorer.models import Model
from klar_explorer.questions import Question
from klar_explorer.related_diseases import RelatedDiseases

HIDE_CHOICES = ("known", "linked", "none")
SCORE_DECIMALS = 4


@dataclass(frozen=True, eq=False)
class Ranking:
    graph: Graph
    model: Model
    related: RelatedDiseases
    entity: int
    question: Question
    hide: str

    def __post_init__(self) -> None:
        if self.hide not in HIDE_CHOICES:
            raise UserError(f"hide must be one of {', '.join(HIDE_CHOICES)}, not {self.hide!r}.")

    @cached_property
    def relation_weights(self) -> Floats:
        """Each relation's share of the score: the share of the entity's own links, smoothed by the graph's.

        A disease whose drugs all palliate it is thus asked mostly what else may palliate it.
        """
        counts, relations = self.graph.training.adjacency.counts, list(self.question.relations)
        overall = counts[:, relations].sum(axis=0)
        weights = counts[self.entity, relations] + overall / overall.sum()
        return weights / weights.sum()

    @cached_property
    def scores(self) -> Floats:
        """For every entity, of whatever kind."""
        relations = np.array(self.question.relations)
        scores = self.model.ranker.score(self.graph.training, np.full(len(relations), self.entity), relations)
        return (self.relation_weights[:, None] * scores.cpu().numpy()).sum(axis=0)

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
    def order(self) -> Ints:
        """Every entity of the kind asked for, best first; ties go by id."""
        eligible = self.graph.entities.of_kind(*self.question.answer_kinds)
        eligible[self.entity] = False
        candidates = np.flatnonzero(eligible)
        return candidates[descending_order(self.scores[candidates])]

    @cached_property
    def shown(self) -> Ints:
        return self.order[~self.hidden[self.order]]

    @property
    def hidden_count(self) -> int:
        return len(self.order) - len(self.shown)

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
        listed = (self.known | self.hidden)[self.order]
        candidates = self.order[listed]
        table = self._rows(candidates, np.cumsum(~listed)[listed] + 1)
        return table.assign(
            known=self.known[candidates], in_training=self._answering(self.graph.training)[candidates]
        )

    def direct_links(self, candidate: int) -> list[int]:
        """The directed relations from the entity to the candidate."""
        relations, targets = self._links
        return relations[targets == candidate].tolist()

    @cached_property
    def _links(self) -> tuple[Ints, Ints]:
        return self.graph.adjacency.neighbours(np.array([self.entity]))[1:]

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
            }
        )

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
