"""Fits `paths` on training links, each hidden from the graph while it is the answer.

That gives a small relation eight times the links that validation has, and leaves validation to the blend.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from kg_core.arrays import Ints
from kg_core.device import CPU
from kg_core.graph import Graph
from kg_core.lineups import Lineups, join, line_up
from kg_core.listwise import fit_weights
from kg_core.metapath_mining import metapaths_for, mine_metapaths
from kg_core.metapaths import Metapath
from kg_core.path_counts import PathCounter
from kg_core.path_ranker import Formula, PathRanker, counter_for
from kg_core.progress import Progress, silent

_FOLDS = 8
_MEAN_QUERIES = 128


@dataclass(frozen=True, kw_only=True)
class PathSettings:
    """Each pair is for the relations of the graph's questions, and for the rest."""

    metapaths: tuple[int, int] = (44, 24)
    mined_links: tuple[int, int] = (256, 96)
    fitted_links: tuple[int, int] = (2400, 500)
    stiffness: float = 20.0
    description_folds: int = 16


def fit_paths(
    graph: Graph,
    settings: PathSettings,
    *,
    rng: np.random.Generator,
    device: torch.device = CPU,
    progress: Progress = silent,
) -> PathRanker:
    graph = graph.training
    counter, formulas = counter_for(graph).on(device), {}
    present = np.flatnonzero(np.bincount(graph.edges[:, 1])).tolist()
    for done, relation in enumerate(present, start=1):
        effort = 0 if graph.in_questions[relation] else 1
        links = rng.permutation(graph.edges[graph.edges[:, 1] == relation])
        mined = mine_metapaths(
            graph, links[: settings.mined_links[effort]], limit=settings.metapaths[effort], rng=rng
        )
        fitted = links[: settings.fitted_links[effort]]
        folds = [
            graph.both_ways(fold)
            for fold in np.array_split(fitted, math.ceil(_FOLDS * len(fitted) / len(links)))
        ]
        for directed in dict.fromkeys([relation, int(graph.reverse[relation])]):
            asked = np.concatenate(folds)
            askers = asked[asked[:, 1] == directed, 0][:_MEAN_QUERIES]
            formula = unweighted(counter, directed, metapaths_for(graph, directed, mined), askers)
            hiding = [(fold, fold[fold[:, 1] == directed]) for fold in folds if len(fold)]
            formulas[directed] = weigh_on_folds(graph, counter, formula, hiding, settings)
        progress("Weighing paths", done, len(present))
    return PathRanker(formulas, device=device)


def weigh_on_folds(
    graph: Graph,
    counter: PathCounter,
    formula: Formula,
    folds: list[tuple[Ints, Ints]],
    settings: PathSettings,
) -> Formula:
    """Each fold is the directed edges to hide, and the links to rank meanwhile."""
    lineups = join([_line_up_fold(graph, counter.without(hidden), formula, links) for hidden, links in folds])
    weights = fit_weights(lineups, prior=torch.zeros(len(formula.weights)), stiffness=settings.stiffness)
    return replace(formula, weights=weights.numpy())


def unweighted(counter: PathCounter, relation: int, metapaths: list[Metapath], askers: Ints) -> Formula:
    means = np.array(
        [counts.mean().item() for counts in counter.count(askers, relation, metapaths)], dtype=np.float32
    )
    present = [metapath for metapath, mean in zip(metapaths, means, strict=True) if mean > 0]
    return Formula(relation, present, means[means > 0], np.ones(1 + len(present), dtype=np.float32))


def _line_up_fold(graph: Graph, counter: PathCounter, formula: Formula, links: Ints) -> Lineups:
    def features(entities: Ints) -> Tensor:
        return torch.stack(list(formula.features(counter, entities)))

    return line_up(
        links, graph, counter.candidates(formula.relation), features, torch.from_numpy(formula.weights)
    )
