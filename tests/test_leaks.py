"""Held-out edges reach nothing that is learned, and no model finds a signal where there is none."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from toy import ENDS, make_graph, rows_of, with_steps

from kg_core.degree import DegreeRanker
from kg_core.graph import Part
from kg_core.path_ranker import counter_for
from kg_core.ranks import link_ranks
from klar_core.walks import walk_sentences
from klar_explorer.models.checkpoints import TRAINED_MODELS, digest_arrays
from klar_explorer.training.trainer import fit_model, train


def rewired(graph, *parts):
    """With each edge of these parts sent to another tail, where that repeats no edge."""
    rows = rows_of(graph)
    taken = {frozenset((head, tail)) for head, _, tail, _ in rows}
    moved = []
    for head, relation, tail, part in rows:
        other = f"{tail[0]}{(int(tail[1]) + 1) % 8}{tail[2]}"
        free = part in parts and frozenset((head, other)) not in taken
        moved.append((head, relation, other if free else tail, part))
    names = dict(zip(graph.entities.ids, graph.entities.names, strict=True))
    return make_graph(moved, ids=graph.entities.ids, names=names)


def fit_all(plan):
    fitted, models = {}, {}
    for name in plan.models:
        fitted[name], models[name] = fit_model(name, plan, models)
    return fitted, models


def test_test_edges_change_no_stored_array_walk_or_path_feature(toy_plan, empty_home):
    def learned(*parts):
        graph = rewired(toy_plan.graph, *parts)
        plan, everyone = with_steps(toy_plan, 8, check=2, graph=graph), np.arange(len(graph.entities))
        digests = {name: record.digest for name, record in train(plan).items()}
        paths = fit_model("paths", plan, {})[1].ranker
        features = [
            paths.formulas[0].features_of(counter_for(graph.training), entity).tolist() for entity in everyone
        ]
        return digests, walk_sentences(graph, everyone, count=2, length=2, seed=0), features

    assert not np.array_equal(rewired(toy_plan.graph, Part.TEST).edges, toy_plan.graph.edges)
    digests, walks, features = learned()
    assert learned(Part.TEST) == (digests, walks, features)
    other_digests, other_walks, other_features = learned(Part.TRAIN)
    assert all(other_digests[name] != digests[name] for name in TRAINED_MODELS)
    assert other_walks != walks and other_features != features


def test_validation_edges_reach_only_the_blend_and_the_choice_of_when_to_stop(toy_plan):
    def digests(*parts):
        fitted, _ = fit_all(with_steps(toy_plan, 8, graph=rewired(toy_plan.graph, *parts)))
        return {name: digest_arrays(own.arrays) for name, own in fitted.items()}

    before, after = digests(), digests(Part.VALID)
    assert [name for name in before if before[name] != after[name]] == ["consensus"]


def skewed_graph(*, shuffled):
    """Ten clusters with hubs in each. Shuffling keeps every degree in every relation, and nothing else."""
    rng, rows = np.random.default_rng(0), []
    shares = 1 / np.arange(1, 21) / (1 / np.arange(1, 21)).sum()
    for relation in ("associates", "binds", "treats"):
        clusters = 20 * rng.integers(10, size=(1200, 1))
        pairs = np.unique(clusters + rng.choice(20, size=(1200, 2), p=shares), axis=0)
        degrees = [np.bincount(ends, minlength=200).tolist() for ends in pairs.T]
        if shuffled:
            drawn = nx.bipartite.configuration_model(*degrees, create_using=nx.Graph, seed=rng)
            pairs = [(min(ends), max(ends) - 200) for ends in drawn.edges]
        rows += [(f"{ENDS[relation][0]}{u}", relation, f"{ENDS[relation][1]}{v}") for u, v in pairs]
    return make_graph(rows)


@pytest.mark.parametrize("shuffled", [True, False])
def test_a_model_beats_degree_only_until_the_edges_are_shuffled_within_degree(toy_plan, shuffled):
    graph = skewed_graph(shuffled=shuffled)
    _, models = fit_all(with_steps(replace(toy_plan, graph=graph), 120, check=30))
    links = graph.part(Part.TEST)
    popularity = 1 / link_ranks(DegreeRanker(), graph, links)
    for name, model in models.items():
        gains = (1 / link_ranks(model.ranker, graph, links) - popularity).mean(axis=0)
        assert (gains.mean() > 3 * gains.std() / len(gains) ** 0.5) != shuffled, name
