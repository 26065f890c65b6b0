import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy import RELATIONS, all_training, clustered_graph, make_graph, rows_of

from kg_core.archive import replacing
from kg_core.arrays import descending_order, keyed_uniform
from kg_core.assembly import assemble_graph
from kg_core.catalogue import open_graph
from kg_core.errors import UserError
from kg_core.graph import Part
from kg_core.graph_store import load_graph, save_graph

GENES = st.sampled_from([f"G{number}" for number in range(9)])
EDGES = st.lists(st.tuples(GENES, st.sampled_from(["binds", "interacts"]), GENES), min_size=1, max_size=80)


@given(EDGES, st.randoms())
def test_row_order_repeats_and_mirror_images_change_nothing(rows, random):
    mirrored = [(tail, code, head) for head, code, tail in rows if code == "interacts"]
    messy = rows + rows[:3] + mirrored
    random.shuffle(messy)
    assert rows_of(make_graph(messy)) == rows_of(make_graph(rows))
    assert make_graph(messy).fingerprint == make_graph(rows).fingerprint


@given(EDGES)
def test_adjacency_holds_each_edge_from_both_ends(rows):
    graph = make_graph(rows)
    ids = graph.entities.ids
    expected = set()
    for head, code, tail in rows:
        forward, backward = ("binds", "is bound by") if code == "binds" else ("interacts with",) * 2
        expected |= {(head, forward, tail), (tail, backward, head)}
    found = zip(*graph.adjacency.neighbours(np.arange(len(ids))), strict=True)
    assert sorted((ids[s], graph.phrase(r), ids[t]) for s, r, t in found) == sorted(expected)


def test_each_relation_is_split_80_10_10():
    graph = clustered_graph()
    for relation in range(len(RELATIONS)):
        counts = np.bincount(graph.parts[graph.edges[:, 1] == relation])
        assert counts[Part.VALID] == counts[Part.TEST] == round(counts.sum() / 10)


@given(st.lists(st.sampled_from([-np.inf, -1.5, 0.0, 2.0, 2.5])))
def test_descending_order_is_a_stable_sort(values):
    assert descending_order(np.array(values)).tolist() == sorted(range(len(values)), key=lambda i: -values[i])


def test_keyed_numbers_are_splitmix64():
    first_output_for_seed_zero = 0xE220A8397B1DCDAF
    assert keyed_uniform(np.array([0]), 0)[0] == (first_output_for_seed_zero >> 11) / 2**53


def test_the_fingerprint_tells_edges_and_splits_apart():
    rows = all_training("D1 associates G1", "D1 associates G2", "C1 binds G2")
    other_edge = [*rows[:2], ("C1", "binds", "G1", Part.TRAIN)]
    other_split = [*rows[:2], ("C1", "binds", "G2", Part.TEST)]
    assert len({make_graph(version).fingerprint for version in (rows, other_edge, other_split)}) == 3


def test_an_edge_to_an_unlisted_node_is_refused():
    nodes = pd.DataFrame({"id": ["C1"], "name": "one", "kind": "drug"})
    edges = pd.DataFrame({"head": ["C1"], "relation": "binds", "tail": "G7"})
    with pytest.raises(UserError, match="tail 'G7'"):
        assemble_graph("toy", nodes=nodes, edges=edges, relations=RELATIONS)


def test_a_graph_comes_back_whole_from_its_file(starter, tmp_path):
    graph = starter.graph
    save_graph(graph, tmp_path / "graph", origin="here")
    loaded, origin = load_graph(tmp_path / "graph")
    assert (origin, loaded.fingerprint, loaded.relations) == ("here", graph.fingerprint, graph.relations)
    assert loaded.entities.synonyms == graph.entities.synonyms
    assert loaded.edge_details == graph.edge_details != {}


def test_a_damaged_cache_is_rebuilt(empty_home):
    fingerprint = open_graph("toy").fingerprint
    (cache,) = empty_home.rglob("toy.*")
    cache.write_bytes(cache.read_bytes()[:-10])
    assert open_graph("toy").fingerprint == fingerprint


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(OSError, match="full"), replacing(path) as scratch:
        scratch.write_text("half of the ne")
        raise OSError("the disk is full")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
