"""Where KLaR, MuCoS and the paths would each have put a candidate, and how far they agree."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from kg_core.arrays import Floats, Ints
from klar_explorer.models.consensus import CONSENSUS_PARTS
from klar_explorer.ranking.meaning import places

OPINION_COLUMNS = [*(f"{name}_rank" for name in CONSENSUS_PARTS), "agreement"]
AGREEMENT_TOP = 50
AGREEMENT_MEANING = (
    f"How many of the models would each have put it in their own top {AGREEMENT_TOP}. They learned from the "
    "same graph, so their agreement is not independent evidence."
)


def opinion_columns(scores: Mapping[str, Floats], candidates: Ints, pool: Ints) -> dict[str, ExtensionArray]:
    """From each model's score of every entity. A column is empty where no model gave an opinion."""
    columns, votes = {}, []
    for name, own in scores.items():
        columns[f"{name}_rank"] = places(own[candidates], own[pool])
        # Beating the first one left out, so that a long tie for a good rank wins no vote.
        left_out = (
            np.partition(-own[pool], AGREEMENT_TOP)[AGREEMENT_TOP] if len(pool) > AGREEMENT_TOP else np.inf
        )
        votes.append(-own[candidates] < left_out)
    if len(votes) > 1:
        columns["agreement"] = np.sum(votes, axis=0)
    empty = np.full(len(candidates), np.nan)
    return {name: pd.array(columns.get(name, empty), dtype="Int64") for name in OPINION_COLUMNS}
