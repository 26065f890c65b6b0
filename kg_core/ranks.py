"""The rank of a held-out link, asked both ways, among all entities."""

import numpy as np
import torch

from kg_core.arrays import Floats, Ints, expand
from kg_core.device import as_index
from kg_core.graph import Graph
from kg_core.memory import BatchLimit
from kg_core.progress import Progress, silent
from kg_core.ranker import QUERIES_PER_PASS, Ranker

_SCORES_PER_BATCH = 2**21


@torch.no_grad()
def link_ranks(
    ranker: Ranker,
    graph: Graph,
    links: Ints,
    *,
    filtered: bool = True,
    candidates: int | None = None,
    progress: Progress = silent,
) -> Floats:
    """Ranks as [(tail, head), link]. The ranker sees training edges only.

    If `filtered`, any other answer that `graph` knows, in whichever part, is not counted against a link.
    A tie takes the mean rank. With `candidates`, a link is ranked among that many: itself, and rivals
    drawn at random.
    """
    queries = graph.both_ways(links)
    keys = queries[:, 1].astype(np.int64) * len(graph.entities) + queries[:, 0]
    order = np.argsort(keys, kind="stable")  # so that a repeated query is scored once
    distinct, firsts = np.unique(keys[order], return_index=True)
    bounds, rng = np.append(firsts, len(order)), np.random.default_rng(0)
    limit = BatchLimit(max(QUERIES_PER_PASS, _SCORES_PER_BATCH // len(graph.entities)))

    def rank(asked: slice) -> Floats:
        """All the links of some distinct queries."""
        relations, entities = np.divmod(distinct[asked], len(graph.entities))
        rows = expand(np.diff(bounds[asked.start : asked.stop + 1]))[0]
        answers = queries[order[bounds[asked.start] : bounds[asked.stop]], 2]
        scores = ranker.score(graph.training, entities, relations)
        query_rows = as_index(rows, scores.device)
        own = scores[query_rows, as_index(answers, scores.device)]
        rivals: Ints = np.full(len(rows), len(graph.entities) - 1)
        if filtered:
            known_rows, known = graph.adjacency.answers(entities, relations)
            scores[as_index(known_rows, scores.device), as_index(known, scores.device)] = torch.nan
            rivals = len(graph.entities) - graph.adjacency.counts[entities, relations][rows]
        balances, decided = [], []
        for some_rows, some_own in zip(query_rows.split(limit.size), own.split(limit.size), strict=True):
            # Rivals above minus rivals below; filtered answers, being NaN, count as neither.
            signs = scores.index_select(0, some_rows).sub_(some_own[:, None]).sign_()
            balances.append(signs.nansum(dim=1))
            if candidates:
                decided.append(signs.abs_().nansum(dim=1))
        balance = torch.cat(balances).long().cpu().numpy()
        if candidates:
            untied = torch.cat(decided).long().cpu().numpy()
            rivals, balance = _draw_rivals(rivals, untied, balance, candidates - 1, rng)
        progress("Evaluating", int(bounds[asked.stop]), len(order))
        return 1 + (rivals + balance) / 2

    ranks = np.empty(len(queries))
    ranks[order] = np.concatenate([[], *limit.over(len(distinct), rank)])
    return ranks.reshape(2, -1)


def _draw_rivals(
    rivals: Ints, untied: Ints, balance: Ints, count: int, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """The size and balance of a draw without replacement, which needs only how many are above and below."""
    above, below = (untied + balance) // 2, (untied - balance) // 2
    drawn = np.minimum(rivals, count)
    drawn_above = rng.hypergeometric(above, rivals - above, drawn)
    return drawn, drawn_above - rng.hypergeometric(below, rivals - untied, drawn - drawn_above)
