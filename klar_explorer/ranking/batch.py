"""One table for a list of queries, and the candidates that two queries share."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from kg_core.errors import UserError
from kg_core.progress import Progress, silent
from klar_explorer.asking.matching import Matches
from klar_explorer.ranking.listing import Listing
from klar_explorer.ranking.ranking import Ranking

MAX_QUERIES = 20_000
MAX_ROWS = 2_000_000
SHARING = ("known for both", "known for one, predicted for the other", "predicted for both")


def list_table(
    matches: Matches, rank: Callable[[int], Ranking], top: int, progress: Progress = silent
) -> pd.DataFrame:
    """Every name has a row: one that could not be ranked has only `input`, and the reason in `match`."""
    count = len(matches.entities)
    if not count:
        raise UserError(matches.shortfall or "Give at least one name or id.")
    if count > MAX_QUERIES or count * top > MAX_ROWS:
        raise UserError(
            f"One table takes {MAX_QUERIES:,} queries and {MAX_ROWS:,} rows, and this would have {count:,} "
            f"queries of {top:,} rows. Split the list, or ask for fewer candidates."
        )
    tables, unranked = [], []
    first: dict[int, str] = {}
    for row in matches.rows:
        if row.entity is None or row.entity in first:
            unranked.append([row.typed, row.how if row.entity is None else f"repeats {first[row.entity]}"])
            continue
        first[row.entity] = row.typed
        if len(table := Listing(rank(row.entity), top).table):
            tables.append(table.assign(input=row.typed, match=row.how))
        else:
            unranked.append([row.typed, f"{row.how}, but every candidate is hidden"])
        progress("Ranking", len(first), count, row.typed)
    ranked = pd.concat(tables) if tables else table.assign(input="", match="")
    whole = dict.fromkeys(ranked.select_dtypes("integer"), "Int64")
    joined = pd.concat(
        [ranked.astype(whole), pd.DataFrame(unranked, columns=["input", "match"], dtype=str)],
        ignore_index=True,
    )
    return joined.fillna(dict.fromkeys(joined.select_dtypes("str"), ""))


def shared_table(first: Ranking, second: Ranking, top: int) -> pd.DataFrame:
    """The candidates that are known, or among the `top` predicted, for each of the two."""
    graph, rankings = first.graph, {"first": first, "second": second}
    held = [np.union1d(np.flatnonzero(own.known), Listing(own, top).candidates) for own in (first, second)]
    shared = np.intersect1d(np.intersect1d(held[0], held[1]), np.intersect1d(first.ordered, second.ordered))
    predicted = sum(~own.known[shared] for own in (first, second)) + np.zeros(len(shared), dtype=int)
    worst = np.max([own.ranks[shared] * ~own.known[shared] for own in (first, second)], axis=0)
    order = np.lexsort([first.ranks[shared] + second.ranks[shared], worst, predicted])
    shared, entities = shared[order], graph.entities
    columns = {
        "candidate_id": [entities.ids[row] for row in shared],
        "candidate_name": [entities.names[row] for row in shared],
        "shared": [SHARING[count] for count in predicted[order]],
    }
    ranks = {
        f"{label}_rank": pd.Series(own.ranks[shared], dtype="Int64").mask(own.known[shared])
        for label, own in rankings.items()
    }
    return pd.DataFrame(columns, dtype=str).assign(
        **ranks,
        degree_rank=first.degree_ranks(shared),
        **{f"{label}_name": entities.names[own.entity] for label, own in rankings.items()},
        graph=graph.name,
        model=first.model.name,
        checkpoint=first.model.checkpoint,
    )
