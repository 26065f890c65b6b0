"""What a score means beside the query's other candidates, and beside their popularity."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logsumexp

from kg_core.arrays import Floats, Ints
from kg_core.enrichment import Curve


def percentiles(scores: Floats, pool: Floats) -> Floats:
    """The percentage of the pool that scored lower, with a tie counted as half."""
    ordered = np.sort(pool)
    below, not_above = (np.searchsorted(ordered, scores, side=side) for side in ("left", "right"))
    return 50 * (below + not_above) / max(len(pool), 1)


def places(scores: Floats, pool: Floats) -> Ints:
    """One more than the number in the pool that scored higher, so that equals share a place."""
    return 1 + len(pool) - np.searchsorted(np.sort(pool), scores, side="right")


def enrichments(scores: Floats, pool: Floats, curves: Sequence[Curve | None], weights: Floats) -> Floats:
    """The weighted mean of the relations' curves; NaN where most of the weight has no curve."""
    measured = [(curve, weight) for curve, weight in zip(curves, weights, strict=True) if curve]
    covered = sum(weight for _, weight in measured)
    if covered < 0.5 or not len(pool):
        return np.full(len(scores), np.nan)
    standings = scores - logsumexp(pool) + np.log(len(pool))
    mean = np.sum([weight / covered * curve.at(standings) for curve, weight in measured], axis=0)
    # Two figures: a bin of 15 links supports no more.
    return np.array([float(f"{value:.2g}") for value in mean.tolist()])


def beyond_popularity(scores: Floats, degrees: Sequence[Ints], pool: Ints) -> Floats:
    """Each score less that which is usual in the pool at those degrees: a parabola in the log of each."""
    logs = np.log1p(degrees)
    design = np.vstack([np.ones(len(scores)), logs, logs**2])
    fitted = design[:, pool]
    return scores - np.linalg.lstsq(fitted @ fitted.T, fitted @ scores[pool], rcond=1e-10)[0] @ design
