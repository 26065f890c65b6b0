"""What KLaR read of a pair, and which of its experts scored it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kg_core.graph import Graph
from kg_core.paths import Path
from klar_core.walks import walk_sentences
from klar_explorer.models.consensus import ConsensusRanker
from klar_explorer.models.model import Model
from klar_explorer.ranking.ranking import Ranking

_EXPERT_COLUMNS = ["relation", "relation_weight", "model_weight", "expert", "routing_weight", "share"]


@dataclass(frozen=True)
class EntityView:
    """One entity, and what KLaR read of it, if KLaR had a part in the score."""

    id: str
    name: str
    walks: list[str]  # the sentences that were embedded
    gate: float | None  # the mean weight on structure; the rest is on text


def view_of(graph: Graph, entity: int, klar: Model | None) -> EntityView:
    identity = graph.entities.ids[entity], graph.entities.names[entity]
    if klar is None or klar.record is None:
        return EntityView(*identity, [], None)
    count, length = klar.record.settings["walks"], klar.record.settings["walk_length"]
    (walks,) = walk_sentences(graph, np.array([entity]), count=count, length=length, seed=klar.record.seed)
    return EntityView(*identity, walks, float(klar.expert_ranker.gates[entity]))


def attention_table(klar: Model | None, entities: Sequence[int]) -> pd.DataFrame:
    """Each entity's most attended neighbours, those furthest above an even share first."""
    rows = []
    if klar and klar.insight:
        graph, attended = klar.graph, klar.insight.attended
        for entity in entities:
            own: list[list[Any]] = [
                [
                    graph.entities.ids[entity],
                    graph.entities.ids[neighbour],
                    Path((entity, neighbour), (relation,)).sentence(graph, details=True),
                    round(weight, 4),
                    int(attended.adjacency.counts[entity, relation]),
                ]
                for relation, neighbour, weight in zip(
                    *(own.tolist() for own in attended.of(entity)), strict=True
                )
            ]
            rows += sorted(own, key=lambda row: -row[-2] * row[-1])
    return pd.DataFrame(rows, columns=["entity_id", "neighbour_id", "statement", "attention", "neighbours"])


def expert_table(ranking: Ranking | None, klar: Model | None, candidate: int) -> pd.DataFrame:
    if ranking is None or klar is None:
        return pd.DataFrame(columns=_EXPERT_COLUMNS)
    relations = np.array(ranking.question.relations)
    routing, shares = klar.expert_ranker.expert_shares(
        np.full(len(relations), ranking.entity), relations, candidate
    )
    blend, chosen = ranking.model.ranker, shares.shape[1]
    in_blend = (
        blend.member_weights["klar"][relations]
        if isinstance(blend, ConsensusRanker)
        else np.ones(len(relations))
    )
    relation_weights, model_weights = ranking.relation_weights.repeat(chosen), in_blend.repeat(chosen)
    columns = [
        [ranking.graph.code(relation) for relation in relations.repeat(chosen)],
        relation_weights,
        model_weights,
        routing.chosen.flatten().tolist(),
        routing.weights.flatten().tolist(),
        relation_weights * model_weights * shares.flatten().tolist(),
    ]
    return pd.DataFrame(dict(zip(_EXPERT_COLUMNS, columns, strict=True)))
