"""Does removing the paths listed first lower a score more than removing as many others of the pair's paths?

Usage: python -m benchmarks.faithfulness GRAPH [--kind K] [--pairs N] [--help]
"""

from collections.abc import Sequence

import numpy as np
import typer

from kg_core.arrays import Floats
from kg_core.paths import Path
from klar_explorer.explorer import Explorer
from klar_explorer.ranking.breakdown import break_down
from klar_explorer.ranking.ranking import Ranking
from klar_explorer.ranking.readings import Readings
from klar_explorer.terminal import print_table

REMOVED = 3


def score_without(ranking: Ranking, candidate: int, paths: Sequence[Path]) -> float:
    """By the same weights, on the graph without any edge of these paths."""
    graph, kept = ranking.graph, np.ones(len(ranking.graph.edges), dtype=bool)
    for edge in {graph.as_stored(*step) for path in paths for step in path.steps}:
        rows = np.flatnonzero(graph.edges[:, 0] == edge[0])
        kept[rows[(graph.edges[rows] == edge).all(axis=1)]] = False
    readings = Readings(graph.keeping(kept), ranking.entity, ranking.question.relations)
    return float(
        break_down(ranking.model, readings, ranking.question, ranking.relation_weights).scores()[candidate]
    )


def score_drops(explorer: Explorer, kind: str, pairs: int, *, removed: int = REMOVED) -> Floats:
    """[pair, (top paths, random paths)], for a random one of the top ten of each of some random diseases."""
    graph, rng = explorer.graph, np.random.default_rng(0)
    drops: list[list[float]] = []
    for disease in rng.permutation(np.flatnonzero(graph.entities.of_kind("disease"))):
        ranking = explorer.rank(graph.entities.ids[disease], kind=kind)
        candidate = int(rng.choice(ranking.shown[:10]))
        paths = [own.path for own in ranking.breakdown.counted_paths(candidate, None)]
        if len(paths) >= 2 * removed:
            drawn = [paths[row] for row in rng.choice(len(paths), removed, replace=False)]
            score = ranking.scores[candidate]
            drops.append([score - score_without(ranking, candidate, own) for own in (paths[:removed], drawn)])
        if len(drops) == pairs:
            break
    return np.array(drops)


def main(graph: str, kind: str = "gene", pairs: int = 40) -> None:
    top, drawn = score_drops(Explorer.open(graph), kind, pairs).T
    header = [
        "pairs",
        f"mean drop, top {REMOVED}",
        f"mean drop, random {REMOVED}",
        "pairs where the top drop more",
    ]
    row = [len(top), f"{top.mean():.3f}", f"{drawn.mean():.3f}", (top > drawn).sum()]
    print_table(header, [row], title=f"{graph}, disease to {kind}")


if __name__ == "__main__":
    typer.run(main)
