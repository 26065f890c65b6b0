"""One query's scores, as the sum of what each model and each metapath gave."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kg_core.arrays import Floats, Ints, descending_order
from kg_core.best_paths import best_along, best_of_shortest
from kg_core.graph import Graph
from kg_core.metapaths import Metapath
from kg_core.pair_paths import paths_along
from kg_core.path_ranker import counter_for
from kg_core.paths import Path
from klar_explorer.asking.questions import Question
from klar_explorer.models.consensus import ConsensusRanker
from klar_explorer.models.model import Model
from klar_explorer.ranking.readings import Readings


class Term(NamedTuple):
    model: str
    relation: int
    metapath: Metapath | None = None


class Counted(NamedTuple):
    path: Path
    contribution: float


@dataclass(frozen=True, eq=False)
class Breakdown:
    graph: Graph
    entity: int
    candidates: Ints  # in order of id
    terms: list[Term]
    shares: Floats  # [term, candidate]

    def scores(self) -> Floats:
        """[entity], with minus infinity for any that is no candidate."""
        scores = np.full(len(self.graph.entities), -np.inf)
        scores[self.candidates] = self.shares.sum(axis=0, dtype=float)
        return scores

    def shares_of(self, candidates: Ints) -> Floats:
        return self.shares[:, np.searchsorted(self.candidates, candidates)]

    def best_paths(self, candidates: Ints) -> dict[int, Path]:
        """A path of the metapath that raised each score most. Where none raised it, any short path."""
        gains = self._gains(candidates)
        leaders = np.where(gains.max(axis=0) > 0, gains.argmax(axis=0), -1)
        found = best_of_shortest(self.graph, self.entity, candidates[leaders < 0])
        for leader in np.unique(leaders[leaders >= 0]):
            found |= self.paths_of(self.terms[leader], candidates[leaders == leader])
        return found

    def leading_paths(self, candidate: int, limit: int) -> list[Path]:
        """A path of each of the metapaths that raised its score most."""
        target = np.array([candidate])
        gains = self._gains(target)[:, 0]
        leaders = [self.terms[row] for row in np.argsort(-gains)[:limit] if gains[row] > 0]
        return [path for term in leaders for path in self.paths_of(term, target).values()]

    def paths_of(self, term: Term, candidates: Ints) -> dict[int, Path]:
        return best_along(self.graph, self.entity, candidates, term.metapath) if term.metapath else {}

    def counted_paths(self, candidate: int, limit: int | None, through: int | None = None) -> list[Counted]:
        """The paths that raised its score most. A metapath's share is split among its paths by weight."""
        shares = self.shares_of(np.array([candidate]))[:, 0].tolist()
        totals: dict[Metapath, float] = defaultdict(float)
        for term, share in zip(self.terms, shares, strict=True):
            if term.metapath and share:
                totals[term.metapath] += share
        # A form can count twice, plain and through look-alikes; its paths are the same, in the same order.
        by_form: dict[tuple[int, ...], tuple[Ints, Floats]] = {}
        for metapath, share in totals.items():
            entities, weights = paths_along(self.graph, self.entity, candidate, metapath)
            earlier = by_form.get(metapath.relations, (entities, 0.0))[1]
            by_form[metapath.relations] = entities, earlier + share * weights / weights.sum()
        found = []
        for relations, (entities, parts) in by_form.items():
            rows = (
                np.arange(len(parts))
                if through is None
                else np.flatnonzero((entities == through).any(axis=1))
            )
            found += [
                Counted(Path(tuple(entities[row].tolist()), relations), float(parts[row]))
                for row in rows[descending_order(parts[rows])[:limit]]
            ]
        return sorted(found, key=lambda own: -own.contribution)[:limit]

    def _gains(self, candidates: Ints) -> Floats:
        return self.shares_of(candidates) * np.array([[term.metapath is not None] for term in self.terms])


def relation_weights(graph: Graph, entity: int, question: Question) -> Floats:
    """Each relation's share of the score: the share of the entity's own links, smoothed by the graph's.

    A disease whose drugs all palliate it is thus asked mostly what else may palliate it.
    """
    counts, relations = graph.training.adjacency.counts, list(question.relations)
    overall = counts[:, relations].sum(axis=0)
    weights = counts[entity, relations] + overall / overall.sum()
    return weights / weights.sum()


def break_down(model: Model, readings: Readings, question: Question, weights: Floats) -> Breakdown:
    graph, ranker, paths = model.graph, model.ranker, model.path_ranker
    eligible = graph.entities.of_kind(*question.answer_kinds)
    eligible[readings.entity] = False
    candidates = np.flatnonzero(eligible)
    if isinstance(ranker, ConsensusRanker):
        by_model = {
            name: ranker.share(name, readings.scores(member), readings.relations)
            for name, member in ranker.members.items()
        }
    else:
        by_model = {} if paths else {model.name: readings.scores(ranker)}
    terms, shares = [], []
    for name, scores in by_model.items():
        terms += [Term(name, relation) for relation in question.relations]
        shares.append(weights[:, None] * scores.numpy()[:, candidates])
    if paths:
        for relation, weight in zip(question.relations, weights.tolist(), strict=True):
            formula = paths.formulas[relation]
            places = np.searchsorted(counter_for(graph).candidates(relation), candidates)
            terms.append(Term("degree", relation))
            terms += [Term("paths", relation, metapath) for metapath in formula.metapaths]
            shares.append(weight * formula.weights[:, None] * readings.features(formula).take(places, axis=1))
    return Breakdown(graph, readings.entity, candidates, terms, np.concatenate(shares, dtype=np.float32))
