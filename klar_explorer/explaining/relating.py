"""Which relation would link two entities, if one did."""

import numpy as np
import pandas as pd

from kg_core.arrays import descending_order
from kg_core.errors import UserError
from kg_core.paths import Path
from klar_explorer.models.model import Model
from klar_explorer.ranking.columns import SCORE_DECIMALS

RELATING_MEANING = (
    "These probabilities assume that the two are linked, and only say how. They are no evidence that a link "
    "exists."
)


def relation_table(model: Model, entity: int, other: int) -> pd.DataFrame:
    """The relations that join these two kinds of entity, most likely first."""
    graph, entities, ranker = model.graph, model.graph.entities, model.relation_ranker
    pair = np.array([entity]), np.array([other])
    by_types = ranker.network.types.score_relations(graph, *pair)[0]
    possible = np.flatnonzero(by_types.isfinite())
    if not len(possible):
        first, second = entities.kinds[entity], entities.kinds[other]
        raise UserError(f"No relation of {graph.name} links {first} nodes to {second} nodes.")
    probabilities = ranker.score_relations(graph, *pair)[0].cpu().double().softmax(dim=0).numpy()
    relations = possible[descending_order(probabilities[possible])]
    return pd.DataFrame(
        {
            "rank": np.arange(1, len(relations) + 1),
            "query_id": entities.ids[entity],
            "other_id": entities.ids[other],
            "relation": [graph.code(directed) for directed in relations],
            "statement": [
                Path((entity, other), (directed,)).sentence(graph) for directed in relations.tolist()
            ],
            "probability": probabilities[relations].round(SCORE_DECIMALS),
            "types_probability": by_types.double().softmax(dim=0).numpy()[relations].round(SCORE_DECIMALS),
            "known": graph.relations_between(*pair)[0, relations],
            "graph": graph.name,
            "model": model.name,
            "checkpoint": model.checkpoint,
        }
    )


def relating_track_record(model: Model) -> str:
    """How often the model put a held-out link's relation first, beside the baseline."""
    assert model.record is not None
    metrics = model.record.metrics["relation prediction"]
    return (
        f"Over {metrics['queries']:,} hidden known links of every kind, MuCoS put the right relation first "
        f"for {metrics['hits@1']:.0%}; the usual relation was right for {metrics['types']['hits@1']:.0%}."
    )
