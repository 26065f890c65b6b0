import math

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from toy import all_training, clustered_graph, make_graph

from kg_core.graph import Part
from kg_core.path_finder import PathFinder
from klar_core.walks import sample_walks, walk_sentences

GENES = [f"G{number}" for number in range(6)]
EDGES = st.lists(
    st.tuples(st.sampled_from(GENES), st.sampled_from(["binds", "interacts"]), st.sampled_from(GENES)),
    min_size=1,
    max_size=30,
)


@given(EDGES)
def test_paths_are_those_that_networkx_finds_with_the_heaviest_first(rows):
    graph = make_graph(rows, ids=GENES)
    steps = {tuple(step) for step in graph.both_ways(graph.edges).tolist()}
    reference = nx.MultiDiGraph()
    reference.add_nodes_from(range(len(GENES)))
    reference.add_edges_from((source, target, relation, {}) for source, relation, target in steps)
    expected = [
        [(source, relation, target) for source, target, relation in path]
        for path in nx.all_simple_edge_paths(reference, 0, 1, cutoff=3)
        if len(path) > 1
    ]

    def weight(path):
        return math.prod(
            (sum(step[:2] == (u, r) for step in steps) * sum(step[1:] == (r, v) for step in steps)) ** -0.4
            for u, r, v in path
        )

    found = [path.steps for path in PathFinder(graph, 0).paths_to(1, limit=10_000)]
    assert sorted(found) == sorted(expected)
    if found:
        assert math.isclose(weight(found[0]), max(map(weight, expected)), rel_tol=1e-5)


def test_a_path_reads_as_a_sentence_in_either_direction():
    graph = make_graph(
        all_training("C1 binds G1", "G2 interacts G1", "D1 associates G2"),
        names={"C1": "Aspirin", "D1": "gout"},
    )
    drug, disease = graph.entities.find("C1"), graph.entities.find("D1")
    (forwards,), (backwards,) = (
        PathFinder(graph, a).paths_to(b, limit=5) for a, b in [(drug, disease), (disease, drug)]
    )
    assert (
        forwards.sentence(graph)
        == "Aspirin binds G1, which interacts with G2, which is associated with gout."
    )
    assert (
        backwards.sentence(graph)
        == "gout is associated with G2, which interacts with G1, which is bound by Aspirin."
    )


def test_walks_follow_training_edges_and_never_turn_back():
    graph = clustered_graph()
    allowed = {tuple(step) for step in graph.both_ways(graph.part(Part.TRAIN)).tolist()}
    walks = sample_walks(graph, np.arange(len(graph.entities)), count=20, length=3, seed=0)
    for entity, own in enumerate(walks):
        for walk in own:
            assert walk.entities[0] == entity
            assert set(walk.steps) <= allowed
            assert len(set(walk.entities)) == len(walk.entities)
    assert max(len(walk.steps) for own in walks for walk in own) == 3


def test_walks_depend_on_the_seed_and_not_on_who_else_is_asked():
    graph = clustered_graph()
    everyone = np.arange(len(graph.entities))
    together = walk_sentences(graph, everyone, count=2, length=2, seed=1)
    assert [walk_sentences(graph, everyone[[e]], count=2, length=2, seed=1)[0] for e in everyone] == together
    assert walk_sentences(graph, everyone, count=2, length=2, seed=2) != together
    assert together[graph.entities.find("D99")] == ["lonely disease."]
