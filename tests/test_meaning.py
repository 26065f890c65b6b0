"""The columns that say what a score means."""

import numpy as np
import pytest
import toy
from scipy.stats import percentileofscore, spearmanr
from toy import all_training, make_graph

from klar_explorer import Explorer
from klar_explorer.ranking.evidence import track_records
from klar_explorer.ranking.listing import Listing


def test_percentile_and_degree_rank_against_their_definitions(trained):
    table = trained.predict("D10", kind="gene", top=None)
    scores = trained.rank("D10", kind="gene").scores[
        [trained.graph.entities.find(i) for i in table["candidate_id"]]
    ]
    assert table["percentile"].tolist() == pytest.approx(percentileofscore(scores, scores, "mean"), abs=1e-3)
    popular = trained.predict("D10", kind="gene", top=None, model="degree").set_index("candidate_id")["score"]
    expected = popular.rank(method="min", ascending=False)[table["candidate_id"]]
    assert table["degree_rank"].tolist() == expected.tolist()


def test_a_graph_too_small_to_measure_has_paths_and_no_enrichment():
    graph = make_graph(all_training("D1 associates G1", "G1 interacts G2", "D2 associates G3"))
    table = Explorer(graph, toy.SOURCE).predict("D1", kind="gene", model="degree").set_index("candidate_id")
    assert table["enrichment"].isna().all()
    assert table["best_path"].to_dict() == {
        "G3": "",
        "G2": "D1 is associated with G1, which interacts with G2.",
    }


def test_a_query_with_every_candidate_known_has_an_empty_table():
    explorer = Explorer(make_graph(all_training("D1 associates G1")), toy.SOURCE)
    ranking = explorer.rank("D1", kind="gene", model="degree")
    assert Listing(ranking, 5).table.empty and len(ranking.known_answers()) == 1


def test_best_path_is_of_the_metapath_that_gave_most(trained):
    for row in trained.predict("D30", kind="gene", top=3).itertuples():
        shares = trained.explain("D30", row.candidate_id).shares.query("model == 'paths'")
        assert row.best_path == shares["best_path"][shares["share"].idxmax()] != ""


def test_enrichment_falls_with_rank_and_averages_about_one(starter):
    enrichment = starter.predict("Marfan syndrome", top=None)["enrichment"]
    assert enrichment.is_monotonic_decreasing and enrichment[0] > 50
    assert 0.3 < enrichment.mean() < 3


def test_the_specific_order_takes_popularity_out(starter):
    usual, specific = (
        starter.predict("Marfan syndrome", top=None, order=order) for order in ("score", "specific")
    )
    assert specific["specificity"].is_monotonic_decreasing
    assert set(usual["candidate_id"]) == set(specific["candidate_id"])
    before, after = (spearmanr(table["rank"], table["degree_rank"]).statistic for table in (usual, specific))
    assert np.abs(after) < 0.1 < np.abs(before)


def test_the_track_record_is_that_of_the_question_or_of_the_one_relation_asked(trained):
    metrics = trained.model().record.metrics["consensus"]
    for options, expected in [
        ({"kind": "drug"}, metrics["questions"]["disease to drug"]),
        ({"relation": "eases"}, metrics["relations"]["eases"]["head"]),
    ]:
        ranking = trained.rank("D00", **options)
        own, _ = track_records(ranking.model, ranking.entity, ranking.question)
        assert (own.links, own.mrr) == pytest.approx((expected["queries"], expected["mrr"]))
