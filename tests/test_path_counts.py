"""Path counts and best paths against an enumeration of every path."""

import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy import all_training, make_graph, rows_of

from kg_core.best_paths import best_along, best_of_shortest
from kg_core.metapath_mining import metapaths_for, mine_metapaths
from kg_core.metapaths import Metapath
from kg_core.pair_paths import paths_along
from kg_core.path_counts import PathCounter

IDS = ["C0", "C1", "D0", "D1", "G0", "G1", "G2"]
EVERYONE = np.arange(len(IDS))
ROWS = st.lists(
    st.tuples(st.sampled_from(IDS), st.sampled_from(["binds", "interacts"]), st.sampled_from(IDS)),
    min_size=8,
    max_size=40,
)


def graph_of(rows):
    return make_graph([(*row, 0) for row in rows], ids=IDS)


def weighed_paths(graph, source, relations, dampings):
    """{steps: weight} for every path that never revisits an entity. None stands for any relation."""
    steps = set(map(tuple, graph.both_ways(graph.edges).tolist()))
    leaving, arriving = Counter(step[:2] for step in steps), Counter(step[1:] for step in steps)
    paths = {(): 1.0}
    for relation, (out, into) in zip(relations, dampings, strict=True):
        paths = {
            (*path, (u, r, v)): weight * leaving[u, r] ** -out * arriving[r, v] ** -into
            for path, weight in paths.items()
            for u, r, v in steps
            if relation in (r, None)
            and u == (path[-1][2] if path else source)
            and v not in (source, *(step[2] for step in path))
        }
    return paths


def every_metapath(graph):
    present = sorted(set(graph.both_ways(graph.edges)[:, 1].tolist()))
    sequences = [own for length in (1, 2, 3) for own in itertools.product(present, repeat=length)]
    return [Metapath(own) for own in sorted(sequences)]


def assert_counts(counter, graph, relation, metapaths):
    candidates = counter.candidates(relation).tolist()
    for metapath, counts in zip(metapaths, counter.count(EVERYONE, relation, metapaths), strict=True):
        expected = np.zeros((len(IDS), len(IDS)))
        for source in EVERYONE.tolist():
            for path, weight in weighed_paths(
                graph, source, metapath.relations, [(0.4, 0.4)] * len(metapath.relations)
            ).items():
                expected[path[-1][2], source] += weight
        np.testing.assert_allclose(counts, expected[candidates], atol=1e-5)
        np.testing.assert_array_equal(counts > 0, expected[candidates] > 0)


@given(ROWS)
def test_counts_are_the_summed_weights_of_all_simple_paths(rows):
    graph = graph_of(rows)
    assert_counts(PathCounter(graph), graph, graph.edges[0, 1], every_metapath(graph))


@given(ROWS)
def test_a_hidden_edge_leaves_no_trace_in_any_count(rows):
    graph = graph_of(rows)
    lesser = make_graph(rows_of(graph)[1:] or all_training("C0 treats D0"), ids=IDS)
    counter, metapaths = PathCounter(graph), every_metapath(graph)
    list(counter.count(EVERYONE, graph.edges[0, 1], metapaths))  # fills the cache with the whole graph
    assert_counts(counter.without(graph.both_ways(graph.edges[:1])), lesser, graph.edges[0, 1], metapaths)


@given(ROWS, st.sampled_from(EVERYONE.tolist()))
def test_the_best_path_is_the_heaviest(rows, source):
    graph = graph_of(rows)

    def heaviest(relations):
        paths = weighed_paths(graph, source, relations, [(0.4, 0.4)] * len(relations))
        return paths, {
            path[-1][2]: weight for path, weight in sorted(paths.items(), key=lambda item: item[1])
        }

    for metapath in every_metapath(graph):
        paths, best = heaviest(metapath.relations)
        found = best_along(graph, source, EVERYONE, metapath)
        assert {target: paths[tuple(own.steps)] for target, own in found.items()} == pytest.approx(
            best, rel=1e-5
        )
    paths, best = {}, {}
    for length in (1, 3, 2):  # the later replace the earlier
        more, better = heaviest([None] * length)
        paths, best = paths | more, best | better
    found = best_of_shortest(graph, source, EVERYONE)
    assert {target: paths[tuple(own.steps)] for target, own in found.items()} == pytest.approx(best, rel=1e-5)


def test_a_look_alike_count_worked_by_hand():
    rows = ["C1 treats D0", "C2 treats D0", "C1 treats D1", "C2 treats D1", "C2 treats D2"]
    graph = make_graph(all_training(*rows, "D1 associates G1", "D2 associates G1", "D2 associates G2"))
    treats, associates = graph.relation_index["treats"], graph.relation_index["associates"]
    metapath = Metapath((int(graph.reverse[treats]), treats, associates), look_alike=True)
    query, gene = (np.array([graph.entities.find(name)]) for name in ("D0", "G1"))
    close = 2**-0.4 * (2**-0.3 + 3**-0.3) * 2**-0.4  # D1 shares both drugs
    vague = 2**-0.4 * 3**-0.3  # D2 shares one
    expected = [close**4 * 2**-0.4 + vague**4 * 4**-0.4, vague**4 * 2**-0.4]
    (counts,) = PathCounter(graph).count(query, associates, [metapath])
    assert counts[:, 0].tolist() == pytest.approx(expected, rel=1e-5)
    (path,) = best_along(graph, query[0], gene, metapath).values()
    assert path.sentence(graph) == "D0 is treated by C1, which treats D1, which is associated with G1."
    assert metapath.describe(graph, query[0]) == (
        "is treated by a drug, which treats a look-alike disease, which is associated with the candidate"
    )


def test_mining_finds_a_planted_rule_in_a_graph_with_no_types():
    rng = np.random.default_rng(0)
    steps = {name: rng.integers(200, size=200) for name in ("associates", "binds", "eases")}
    steps["treats"] = steps["associates"][steps["binds"]]
    graph = make_graph(
        [(f"G{u}", name, f"G{v}", 0) for name, own in steps.items() for u, v in enumerate(own)]
    )
    treats = graph.relation_index["treats"]
    mined = mine_metapaths(graph, graph.edges[graph.edges[:, 1] == treats], limit=1, rng=rng)
    assert [own.code(graph) for own in metapaths_for(graph, treats, mined)] == ["binds > associates"]
    assert metapaths_for(graph, graph.reverse[treats], mined)[0].code(graph) == "~associates > ~binds"


@given(ROWS, st.integers(0, 6), st.integers(0, 6))
def test_a_pairs_listed_paths_are_all_of_them_and_add_up_to_its_count(rows, source, target):
    graph = graph_of(rows)
    counter, plain = PathCounter(graph), every_metapath(graph)
    for metapath in plain + [Metapath(own.relations, True) for own in plain if len(own.relations) == 3]:
        entities, weights = paths_along(graph, source, target, metapath)
        expected = weighed_paths(graph, source, metapath.relations, metapath.dampings)
        assert sorted(entities.tolist()) == sorted(
            [source, *(step[2] for step in path)] for path in expected if path[-1][2] == target
        )
        last = metapath.relations[-1]
        (counts,) = counter.count(np.array([source]), last, [metapath])
        count = counts.numpy()[counter.candidates(last) == target].sum()
        # A look-alike that is reached only by way of the target counts, but is no simple path.
        assert weights.sum() <= count + 1e-5
        if not (
            metapath.look_alike
            and graph.adjacency.contains(np.array([[source, metapath.relations[0], target]]))
        ):
            assert weights.sum() == pytest.approx(count, abs=1e-5)


def test_counts_equal_hetmatpys_degree_weighted_path_counts(tmp_path):
    from scipy import sparse
    from toy import clustered_graph

    from benchmarks.peers.hetmat import PeerCounter

    graph = clustered_graph()
    peer, diseases = PeerCounter(graph, tmp_path), np.flatnonzero(graph.entities.of_kind("disease"))
    associates, binds, _, interacts, treats = range(5)
    back = graph.reverse.tolist()
    for relations in [
        (back[treats], binds),
        (associates, interacts),
        (associates, interacts, interacts),
        (associates, back[associates], associates),
        (associates, back[binds], binds),
        (back[treats], treats, associates),
    ]:
        (counts,) = PathCounter(graph).count(diseases, associates, [Metapath(relations)])
        expected = sparse.csr_array(peer.count(Metapath(relations))).toarray()
        assert expected.any()
        np.testing.assert_allclose(counts.T, expected, atol=1e-5)
