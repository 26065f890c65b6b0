"""Why a candidate scored as it did, and how the graph connects it to the query."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kg_core.path_finder import PathFinder
from kg_core.paths import Path
from klar_core.ranker import KlarRanker
from klar_core.walks import walk_sentences
from klar_explorer.ranking import SCORE_DECIMALS, Ranking

PATHS_LISTED = 8


@dataclass(frozen=True)
class EntityView:
    """What KLaR read of one entity."""

    id: str
    name: str
    walks: list[str]  # the sentences that were embedded
    gate: float  # the mean weight on structure; the rest is on text


@dataclass(frozen=True)
class Explanation:
    question: str
    query: EntityView
    candidate: EntityView
    score: float
    rank: int | None  # among the candidates shown; None if it is hidden
    known_links: list[str]
    paths: list[str]  # context from every known edge: the score is not computed from them
    experts: (
        pd.DataFrame
    )  # relation, relation_weight, expert, routing_weight, share; the shares sum to the score

    def to_dict(self) -> dict[str, Any]:
        nested = {"query": vars(self.query), "candidate": vars(self.candidate)}
        return vars(self) | nested | {"experts": self.experts.to_dict("records")}


def explain(ranking: Ranking, candidate: int, finder: PathFinder) -> Explanation:
    graph, ranker, record = ranking.graph, ranking.model.ranker, ranking.model.record
    assert isinstance(ranker, KlarRanker) and record is not None
    pair = [ranking.entity, candidate]
    walks = walk_sentences(
        graph,
        np.array(pair),
        count=record.settings["walks"],
        length=record.settings["walk_length"],
        seed=record.seed,
    )
    query_view, candidate_view = (
        EntityView(graph.entities.ids[entity], graph.entities.names[entity], own, float(ranker.gates[entity]))
        for entity, own in zip(pair, walks, strict=True)
    )
    place = np.flatnonzero(ranking.shown == candidate)
    return Explanation(
        question=ranking.question.text,
        query=query_view,
        candidate=candidate_view,
        score=float(ranking.scores[candidate].round(SCORE_DECIMALS)),
        rank=int(place[0]) + 1 if len(place) else None,
        known_links=[
            _describe_link(ranking, relation, candidate) for relation in ranking.direct_links(candidate)
        ],
        paths=[path.sentence(graph, details=True) for path in finder.paths_to(candidate, limit=PATHS_LISTED)],
        experts=_expert_table(ranking, ranker, candidate),
    )


def _describe_link(ranking: Ranking, relation: int, candidate: int) -> str:
    sentence = Path((ranking.entity, candidate), (relation,)).sentence(ranking.graph, details=True)
    details = ranking.graph.details(ranking.entity, relation, candidate)
    labels = {"affinity": "Affinity", "pubmed": "PubMed"}
    sources = [
        f" {label}: {details[key].replace('|', ', ')}." for key, label in labels.items() if details.get(key)
    ]
    return sentence + "".join(sources)


def _expert_table(ranking: Ranking, ranker: KlarRanker, candidate: int) -> pd.DataFrame:
    relations = np.array(ranking.question.relations)
    routing, shares = ranker.expert_shares(np.full(len(relations), ranking.entity), relations, candidate)
    relation_weights = ranking.relation_weights.repeat(shares.shape[1])
    return pd.DataFrame(
        {
            "relation": [ranking.graph.code(relation) for relation in relations.repeat(shares.shape[1])],
            "relation_weight": relation_weights,
            "expert": routing.chosen.flatten().tolist(),
            "routing_weight": routing.weights.flatten().tolist(),
            "share": relation_weights * shares.flatten().tolist(),
        }
    )
