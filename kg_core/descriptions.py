"""Path formulas for an entity that is known only by a few links that a user lists.

The ordinary formulas were fitted to entities with all their links. They can ignore the very links given, and
trust a handful as much as a hundred. These are fitted to training entities cut down to such descriptions.
"""

import numpy as np

from kg_core.arrays import Bools, Floats, Ints, expand
from kg_core.graph import Graph
from kg_core.metapaths import Metapath
from kg_core.path_fitting import PathSettings, unweighted, weigh_on_folds
from kg_core.path_ranker import Formula, PathRanker, counter_for
from kg_core.progress import Progress, silent

DESCRIBED_KINDS = ("disease", "drug")
_FOLD_SHARE, _MAX_FOLD = 1 / 5, 60
_LINKS_ASKED = 10  # of one entity, so that hubs do not decide the weights
_FEWEST, _MOST = 2, 60  # links in a description


def describable_kinds(graph: Graph) -> list[str]:
    kinds = [kind for kind in graph.entities.kind_names if describing_relations(graph, kind)]
    return [kind for kind in DESCRIBED_KINDS if kind in kinds] or kinds


def describing_relations(graph: Graph, kind: str) -> dict[str, int]:
    """For each other kind that it links to, the relation that a plain mention stands for.

    That is the question's own relation where there is one, and otherwise the commonest.
    """
    kinds, training = graph.entities.kind_names, graph.training
    counts = training.adjacency.counts[graph.entities.of_kind(kind)].sum(axis=0)
    preferred = np.lexsort([-counts, ~np.tile(graph.in_questions, 2)])
    return {
        other: int(preferred[fitting.argmax()])
        for code, other in enumerate(kinds)
        if (other != kind or len(kinds) == 1)
        and (fitting := training.signature[preferred, kinds.index(kind), code]).any()
    }


def fit_descriptions(
    graph: Graph,
    paths: PathRanker,
    settings: PathSettings,
    *,
    rng: np.random.Generator,
    progress: Progress = silent,
) -> dict[int, Formula]:
    """By directed relation, for those of the graph's questions that start at a disease or a drug."""
    graph, formulas = graph.training, {}
    counter = counter_for(graph).on(paths.device)
    for kind in sorted(set(DESCRIBED_KINDS) & set(graph.entities.kind_names)):
        leads, own = list(describing_relations(graph, kind).values()), graph.entities.of_kind(kind)
        counts = graph.adjacency.counts * own[:, None]
        asked = np.flatnonzero(counts.any(axis=0) & np.tile(graph.in_questions, 2)).tolist()
        for done, relation in enumerate(asked, start=1):
            metapaths = [path for path in paths.formulas[relation].metapaths if path.relations[0] in leads]
            metapaths += [
                Metapath((lead, int(graph.reverse[lead]), relation), alike)
                for lead in leads
                for alike in (False, True)
            ]
            askers = np.flatnonzero(counts[:, relation])
            size = int(np.clip(_FOLD_SHARE * len(askers), 1, _MAX_FOLD))
            folds = [
                _describe(graph, rng.choice(askers, size, replace=False), leads, relation, rng)
                for _ in range(settings.description_folds)
            ]
            if folds := [(hidden, links) for hidden, links in folds if len(links)]:
                formula = unweighted(counter, relation, sorted(set(metapaths)), askers[:_MAX_FOLD])
                formulas[relation] = weigh_on_folds(graph, counter, formula, folds, settings)
            progress(f"Weighing paths for a new {kind}", done, len(asked))
    return formulas


def _describe(
    graph: Graph, entities: Ints, leads: list[int], relation: int, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """Their edges that a random description leaves out, both ways, and some of those to be found again."""
    rows, relations, targets = graph.adjacency.neighbours(entities)
    order = np.lexsort([rng.random(len(rows)), rows])
    rows, edges = rows[order], np.column_stack([entities[rows], relations, targets])[order]
    # Each is described by about half of the kinds that it could be.
    used = np.zeros((len(entities), graph.directed_count), dtype=bool)
    used[:, leads] = rng.random((len(entities), len(leads))) < 0.5
    sizes = np.exp(rng.uniform(np.log(_FEWEST), np.log(_MOST), len(entities)))

    def firsts(wanted: Bools, limits: Floats) -> Ints:
        chosen = np.flatnonzero(wanted)
        return chosen[expand(np.bincount(rows[chosen]))[1] < limits[rows[chosen]]]

    # Half of the answers are never given, so that there is something to find.
    answers = edges[:, 1] == relation
    kept_back = firsts(answers, np.bincount(rows[answers], minlength=len(entities)) / 2)
    offered = used[rows, edges[:, 1]]
    offered[kept_back] = False
    given = firsts(offered, sizes)
    hidden = np.ones(len(edges), dtype=bool)
    hidden[given] = False
    sought = firsts(hidden & answers & np.isin(rows, rows[given]), np.full(len(entities), _LINKS_ASKED))
    return graph.both_ways(edges[hidden]), edges[sought]
