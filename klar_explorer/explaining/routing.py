"""Where KLaR's router sent one query, and what every expert would have made of it."""

import numpy as np
import pandas as pd
import torch

from kg_core.arrays import Ints
from kg_core.device import as_index
from klar_core.experts import Routing
from klar_explorer.ranking.ranking import Ranking

PICKS = 10


def routing_table(ranking: Ranking, candidate: int | None = None) -> pd.DataFrame:
    """A row for each relation and expert of a ranking by KLaR. The shares add up to the candidate's score."""
    pool = ranking.shown if len(ranking.shown) else ranking.ordered
    candidate = int(pool[0]) if candidate is None else candidate
    pairs = zip(ranking.question.relations, ranking.relation_weights.tolist(), strict=True)
    return pd.concat(
        [_experts_of(ranking, relation, weight, pool, candidate) for relation, weight in pairs],
        ignore_index=True,
    )


def _experts_of(
    ranking: Ranking, relation: int, relation_weight: float, pool: Ints, candidate: int
) -> pd.DataFrame:
    ranker, entities = ranking.model.expert_ranker, ranking.graph.entities
    query = np.array([ranking.entity]), np.array([relation])
    routing = ranker.route(*query)
    count, device = routing.logits.shape[1], routing.logits.device
    alone = Routing(
        routing.logits, torch.arange(count, device=device)[:, None], routing.weights.new_ones(count, 1)
    )
    scores = ranker.score_routed(query[0].repeat(count), query[1].repeat(count), alone)
    weights = routing.weights_by_expert[0]
    # The last row is the mixture.
    pooled = torch.cat([scores, ranker.score(ranking.graph, *query)]).index_select(1, as_index(pool, device))
    *picks, mixed = pool[pooled.topk(min(PICKS, len(pool))).indices.cpu().numpy()].tolist()
    return pd.DataFrame(
        {
            "query_id": entities.ids[ranking.entity],
            "query_name": entities.names[ranking.entity],
            "relation": ranking.graph.code(relation),
            "expert": np.arange(count),
            "logit": routing.logits[0].tolist(),
            "chosen": np.isin(np.arange(count), routing.chosen.tolist()),
            "routing_weight": weights.tolist(),
            "candidate_name": entities.names[candidate],
            "share": (relation_weight * weights * scores[:, candidate]).add(0).tolist(),
            "overlap": [len(set(own) & set(mixed)) for own in picks],
            "picks": ["; ".join(entities.names[pick] for pick in own) for own in picks],
            "checkpoint": ranking.model.checkpoint,
        }
    )
