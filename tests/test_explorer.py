import numpy as np
import pandas as pd
import pytest
import toy
from toy import all_training, make_graph

from kg_core.graph import Part
from klar_explorer import Explorer, UserError
from klar_explorer.drawing.subgraph import listing_picture
from klar_explorer.explaining.links import database_url

CONTRACT = (
    "rank query_id query_name relation candidate_id candidate_name candidate_kind score known_links "
    "graph model checkpoint"
)


@pytest.fixture
def by_hand():
    """Small enough to rank by popularity in one's head."""
    rows = all_training(
        "C1 treats D1", "C1 treats D2", "C1 treats D3", "C2 eases D1", "C3 treats D2", "C3 treats D3",
        "C4 treats D3", "C5 binds G1", "D1 associates G1", "D2 associates G2", "D3 associates G3",
        "G1 interacts G2", "D1 binds C4", "G2 binds G3", "G1 binds G2",
    )  # fmt: skip
    names = {"D1": "Mock disease 1, early-onset", "D2": "Mock disease, type II", "D3": "Other disease 1"}
    return Explorer(
        make_graph([*rows, ("C5", "treats", "D1", Part.TEST)], ids=["D9"], names=names), toy.SOURCE
    )


def candidates(explorer, entity, **options):
    return explorer.predict(entity, model="degree", **options)["candidate_id"].tolist()


def test_a_table_has_the_promised_columns_in_order_of_score(trained):
    table = trained.predict("D00", kind="gene", top=7)
    assert list(table)[:12] == CONTRACT.split()
    assert table["rank"].tolist() == list(range(1, 8))
    assert table["score"].is_monotonic_decreasing
    pd.testing.assert_frame_equal(table, trained.predict("D00", kind="protein", top=None).head(7))


def test_hide_choices(by_hand):
    assert candidates(by_hand, "D1", kind="drug", hide="none") == ["C1", "C3", "C4", "C2", "C5"]
    assert candidates(by_hand, "D1", kind="drug") == ["C3", "C4"]  # C5 is known, if only in the test split
    assert candidates(by_hand, "D1", kind="drug", hide="linked") == ["C3"]
    assert candidates(by_hand, "D1", relation="treats") == ["C3", "C4"]  # C2 answers the same question
    assert by_hand.predict("D1", kind="drug", model="degree")["known_links"].tolist() == [
        "",
        "binds C4 [binds]",
    ]


def test_known_answers_have_the_rank_that_they_would_take(by_hand):
    known = by_hand.rank("D1", kind="drug", model="degree").known_answers()
    assert known[["candidate_id", "rank", "in_training"]].to_numpy().tolist() == [
        ["C1", 1, True],
        ["C2", 3, True],
        ["C5", 3, False],
    ]


def test_a_questions_relations_are_weighted_by_the_entitys_own_links(by_hand):
    # D1 has one training link of each; the graph has six of treats and one of eases.
    treats, eases = (1 + 6 / 7) / 3, (1 + 1 / 7) / 3
    scores = by_hand.predict("D1", kind="drug", model="degree", hide="none").set_index("candidate_id")[
        "score"
    ]
    assert scores[["C1", "C2"]].tolist() == pytest.approx([3 * treats, eases], abs=1e-4)


def test_reverse_turns_a_relation_between_two_genes(by_hand):
    def hidden(reverse):
        ranking = by_hand.rank("G2", kind="gene", relation="binds", reverse=reverse, model="degree")
        return ranking.known_answers()["candidate_id"].tolist()

    assert (hidden(False), hidden(True)) == (["G3"], ["G1"])


def test_an_entity_is_not_its_own_candidate(by_hand):
    assert sorted(candidates(by_hand, "G1", relation="interacts", hide="none")) == ["G2", "G3"]


def test_a_link_known_for_a_disease_of_nearly_the_same_name_is_flagged(by_hand):
    genes = by_hand.predict("D1", kind="gene", model="degree").set_index("candidate_id")["caution"]
    assert genes.to_dict() == {"G2": "already known for Mock disease, type II", "G3": ""}
    diseases = by_hand.predict("G2", kind="disease", model="degree").set_index("candidate_id")["caution"]
    assert diseases.to_dict() == {"D1": "already known for Mock disease, type II", "D3": "", "D9": ""}


def test_real_cautions(starter):
    genes = starter.predict("OMIM:168600", kind="gene", top=None).set_index("candidate_name")["caution"]
    assert "Parkinson disease" in genes["LRRK2"]
    assert (
        starter.predict("PPARG", kind="drug", top=None).set_index("candidate_name")["caution"]["rofecoxib"]
        == "withdrawn"
    )


def test_the_table_says_how_much_evidence_the_query_has(starter, by_hand):
    assert starter.predict("PCOS")["query_evidence"][0].startswith(
        "little: The starter graph has no known gene links"
    )
    assert starter.predict(starter.source.example)["query_evidence"][0].startswith("some")
    assert by_hand.predict("D9", kind="gene", model="degree")["query_evidence"][0].startswith("none")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "which kind of answer.*gene, drug"),
        ({"kind": "planet"}, "no kind 'planet'"),
        ({"kind": "disease"}, "no disease to disease links"),
        ({"relation": "loves"}, "no relation 'loves'"),
        ({"relation": "interacts"}, "does not link disease nodes"),
        ({"relation": "treats", "kind": "gene"}, "does not link disease nodes to gene nodes"),
        ({"kind": "gene", "model": "oracle"}, "no model called 'oracle'"),
        ({"kind": "gene", "hide": "all"}, "hide must be"),
        ({"kind": "gene", "order": "best"}, "order must be"),
        ({"kind": "gene", "order": "specific", "model": "degree"}, "popularity alone"),
        ({"kind": "gene", "top": 0}, "top must be"),
        ({"kind": "gene", "max_degree": -1}, "max_degree must be"),
        ({"kind": "gene", "among": "G10"}, "list of names"),
        ({"kind": "drug", "targeted": True}, "not genes"),
    ],
)
def test_mistakes_are_named(trained, options, message):
    with pytest.raises(UserError, match=message):
        trained.predict("D00", **options)


@pytest.mark.parametrize("kind", ["gene", "drug"])
@pytest.mark.parametrize("model", ["consensus", "klar", "mucos", "paths", "complex", "degree"])
def test_shares_add_up_to_the_score_in_the_table(trained, kind, model):
    for row in trained.predict("D30", kind=kind, top=5, model=model).itertuples():
        explanation = trained.explain("D30", row.candidate_id, model=model)
        assert (explanation.rank, explanation.score) == (row.rank, row.score)
        shares = explanation.shares
        assert shares["share"].sum() == pytest.approx(row.score, abs=1e-4)
        assert explanation.leading_shares(2)["share"].sum() == pytest.approx(row.score, abs=1e-4)
        assert explanation.experts["share"].sum() == pytest.approx(
            shares["share"][shares["model"] == "klar"].sum(), abs=1e-4
        )
        routed = explanation.experts.groupby("relation")["routing_weight"].sum().tolist()
        assert routed == pytest.approx([1] * len(routed))
        assert bool(routed) == (model in ("klar", "consensus"))


def test_a_hubs_subgraph_is_small_and_draws_only_real_edges_solid(starter):
    graph = starter.graph
    hub = int(np.argmax(graph.adjacency.degrees * graph.entities.of_kind("disease")))
    listing = starter.listing(graph.entities.ids[hub], kind="gene")
    selected = int(listing.candidates[30])
    picture = listing_picture(listing, selected)
    assert 20 < len(picture.nodes) <= 60
    solid = {
        (own.head, graph.relation_index[own.relation], own.tail) for own in picture.edges if not own.predicted
    }
    assert solid <= set(map(tuple, graph.edges.tolist()))
    assert {own.tail for own in picture.edges if own.predicted} == {
        *listing.candidates[:8].tolist(),
        selected,
    }


def test_filters_keep_each_candidates_own_rank(by_hand):
    def listed(**filters):
        table = by_hand.predict("D9", kind="gene", model="degree", **filters)
        return dict(zip(table["candidate_id"], table["rank"], strict=True))

    assert listed() == {"G1": 1, "G2": 2, "G3": 3}
    assert listed(among=["g3", "G2"]) == {"G2": 2, "G3": 3}
    assert listed(among=["g3", "G2"], top=1) == {"G2": 2}
    assert listed(max_degree=2) == {"G3": 3}  # G1 and G2 have four links each
    assert listed(targeted=True) == {"G1": 1}  # G2 and G3 are bound only by genes
    assert listed(targeted=True, max_degree=2) == {}


def test_listed_names_that_are_not_ranked_are_accounted_for(by_hand):
    with pytest.warns(UserWarning) as caught:
        table = by_hand.predict("D1", kind="gene", model="degree", among=["G1", "G3", "C1", "nonsense"])
    assert table["candidate_id"].tolist() == ["G3"]
    unmatched, hidden = (str(own.message) for own in caught)
    assert "C1 (of another kind: drug); nonsense (not found)" in unmatched
    assert "already linked" in hidden and "G1" in hidden


def test_a_targeted_gene_names_its_drugs_with_their_actions(starter):
    listing = starter.listing("Marfan syndrome", targeted=True, top=None)
    drugs = listing.table.set_index("candidate_name")["targeted_by"]
    assert (drugs != "").all() and "not a treatment" in " ".join(listing.remarks)
    assert "pioglitazone (full agonist)" in drugs["PPARG"]
    assert "rofecoxib (inhibitor, withdrawn)" in drugs["PTGS2"]


@pytest.mark.parametrize(
    ("entity_id", "url"),
    [
        ("Gene::5468", "https://www.ncbi.nlm.nih.gov/gene/5468"),
        ("Compound::DB01132", "https://go.drugbank.com/drugs/DB01132"),
        ("D00945", "https://www.kegg.jp/entry/D00945"),
        ("P37231", "https://www.uniprot.org/uniprotkb/P37231"),
        ("pparg", None),
    ],
)
def test_ids_link_to_their_databases(entity_id, url):
    assert database_url(entity_id) == url


def test_every_starter_id_has_a_link(starter):
    assert all(map(database_url, starter.graph.entities.ids))


def test_an_unexplained_table_is_the_first_columns_of_the_whole_one(trained):
    whole, bare = (trained.predict(["D00", "D10"], kind="gene", explained=own) for own in (True, False))
    pd.testing.assert_frame_equal(bare, whole.loc[:, :"checkpoint"])
