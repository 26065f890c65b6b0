"""MuCoS as users meet it: beside the other models, on pairs, and on entities that it never saw."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from toy import all_training, clustered_graph, make_graph, with_steps

from kg_core.degree import DegreeRanker
from kg_core.graph import Part
from kg_core.ranks import link_ranks
from kg_core.relation_evaluation import evaluate_relations, relation_ranks
from kg_core.types_baseline import TypesRanker
from kg_core.unseen import hold_out_entities
from klar_explorer import UserError
from klar_explorer.ranking.listing import Listing
from klar_explorer.ranking.opinions import AGREEMENT_TOP, opinion_columns
from klar_explorer.training.blending import BlendSettings, fit_consensus
from klar_explorer.training.trainer import fit_model

PARTS = ("klar", "mucos", "paths")


def test_each_rank_column_is_that_models_own_ranking(starter):
    table = starter.predict("Marfan syndrome", top=200).set_index("candidate_id")
    votes = 0
    for model in PARTS:
        ranking = starter.rank("Marfan syndrome", model=model)
        own = Listing(ranking, None).table.set_index("candidate_id")
        places = own.assign(score=ranking.scores[ranking.shown])["score"].rank(method="min", ascending=False)
        assert table[f"{model}_rank"].tolist() == places[table.index].tolist()
        votes += own["rank"][table.index] <= AGREEMENT_TOP
    assert table["agreement"].tolist() == votes.tolist() and votes.nunique() == 4


def test_a_single_model_lists_the_others_when_asked(trained):
    alone, compared = (
        trained.predict("D00", kind="gene", model="mucos", compare=own) for own in (False, True)
    )
    assert alone[["klar_rank", "agreement"]].isna().all(axis=None)
    assert (
        compared["mucos_rank"].tolist() == compared["rank"].tolist() and compared["klar_rank"].notna().all()
    )


def test_a_long_tie_wins_no_vote():
    everyone, flat = np.arange(200), np.r_[1.0, np.zeros(199)]
    columns = opinion_columns({"klar": -everyone * 1.0, "paths": flat}, np.array([0, 1, 60]), everyone)
    assert columns["paths_rank"].tolist() == [1, 2, 2] and columns["agreement"].tolist() == [2, 1, 0]
    assert columns["mucos_rank"].isna().all()


def test_a_known_answer_is_scored_and_explained_without_its_own_edge(trained):
    graph, ids, ranker = trained.graph, trained.graph.entities.ids, trained.model("mucos").ranker
    for edge in graph.edges[graph.edges[:, 1] == graph.relation_index["associates"]][:12]:
        head, _, tail = edge.tolist()
        explanation = trained.explain(ids[head], ids[tail], model="mucos")
        neighbours = explanation.context[explanation.context["part"] == "query's neighbour"]
        assert ids[tail] not in set(neighbours["id"])
        read = ranker.sequences(graph, *edge[:, None])
        score = ranker.network.tail_queries(read)[0] @ ranker.network.tokens.answers[tail]
        assert explanation.score == pytest.approx(score.item(), abs=1e-4)
        assert explanation.score != pytest.approx(
            ranker.score(graph, edge[:1], edge[1:2])[0, tail].item(), abs=1e-4
        )


def test_the_context_shown_is_the_densest_of_the_graph(starter):
    graph, explanation = starter.graph, starter.explain("Marfan syndrome", "TGFB2")
    entity, context = starter.directory.resolve("Marfan syndrome"), explanation.context
    neighbours = np.unique(graph.adjacency.neighbours(np.array([entity]))[2])
    densest = sorted(graph.adjacency.degrees[neighbours], reverse=True)[:15]
    assert context.loc[context["part"] == "query's neighbour", "density"].tolist() == densest
    assert (context["part"] == "relation's entity").sum() == 10
    (sequence,) = explanation.sequences.values()
    assert sequence.startswith("Marfan syndrome | ") and sequence.count(" | ") == 4


def test_a_pairs_relations_are_those_of_its_kinds_from_either_end(trained):
    graph = trained.graph
    head, _, tail = graph.edges[graph.edges[:, 1] == graph.relation_index["treats"]][0]
    drug, disease = graph.entities.ids[head], graph.entities.ids[tail]
    counts = np.bincount(graph.training.edges[:, 1])[
        [graph.relation_index[own] for own in ("eases", "treats")]
    ]
    for first, second, verb in ((drug, disease, "treats"), (disease, drug, "is treated by")):
        table = trained.relate(first, second)
        assert table["probability"].is_monotonic_decreasing
        assert table["probability"].sum() == pytest.approx(1, abs=1e-3)
        table = table.set_index("relation").sort_index()
        assert table["types_probability"].tolist() == pytest.approx(counts / counts.sum(), abs=1e-4)
        assert table["known"]["treats"] and table["statement"]["treats"] == f"{first} {verb} {second}."
    with pytest.raises(UserError, match="links disease nodes to disease nodes"):
        trained.relate("D00", "D01")


def test_relation_ranks_on_a_graph_worked_by_hand():
    training = all_training("C1 treats D1", "C2 treats D1", "C2 eases D2", "C1 binds G1")
    graph = make_graph(
        [
            *training,
            ("C1", "eases", "D1", Part.TEST),
            ("C3", "eases", "D2", Part.TEST),
            ("G1", "interacts", "G2", Part.TEST),
        ]
    )
    types, links = TypesRanker(graph), graph.part(Part.TEST)
    # Treats is the commoner, but is filtered for C1. No training link joins two genes, so all five tie.
    assert relation_ranks(types, graph, links).tolist() == [1, 2, 3]
    assert relation_ranks(types, graph, links, filtered=False).tolist() == [2, 2, 3]
    metrics = evaluate_relations(types, graph)
    assert (metrics["questions"]["disease and drug"]["mrr"], metrics["unlinked"]["queries"]) == (0.75, 2)


def test_mucos_learns_relations_that_the_types_do_not_decide(toy_plan):
    rng = np.random.default_rng(0)
    rows = [
        (f"C{drug}", "treats" if drug % 2 else "eases", f"D{disease}")
        for drug in range(30)
        for disease in range(30)
        if rng.random() < 0.5
    ]
    plan = with_steps(replace(toy_plan, graph=make_graph(rows)), 120)
    metrics = evaluate_relations(fit_model("mucos", plan, {})[1].ranker, plan.graph)
    assert metrics["hits@1"] > 0.9 and metrics["types"]["hits@1"] < 0.7


def test_an_unseen_entity_is_in_no_training_edge_and_no_asked_pair_is_its_context():
    graph = clustered_graph()
    split = hold_out_entities(graph, ("drug", "disease"), share=0.3, rng=np.random.default_rng(0))
    assert split.unseen.sum() > 10 and not split.unseen[split.without.edges[:, ::2]].any()
    askers, _, answers = split.asked.T
    evidence = split.with_context.training
    assert split.unseen[askers].all() and graph.adjacency.contains(split.asked).all()
    assert not evidence.relations_between(askers, answers).any() and evidence.adjacency.degrees[askers].all()


def test_mucos_ranks_for_an_unseen_entity_from_its_context_alone(toy_plan):
    split = hold_out_entities(toy_plan.graph, ("drug", "disease"), share=0.2, rng=np.random.default_rng(0))
    ranker = fit_model("mucos", with_steps(toy_plan, 200, graph=split.without), {})[1].ranker
    own, popularity = (
        (1 / link_ranks(model, split.with_context, split.asked)[0]).mean()
        for model in (ranker, DegreeRanker())
    )
    assert own > 3 * popularity
    drugs = np.flatnonzero(split.unseen & toy_plan.graph.entities.of_kind("drug"))[:2]
    torch.testing.assert_close(*ranker.score(split.without, drugs, np.array([1, 1])))


class Cheat:
    """Noise, plus `skill` for the validation links."""

    def __init__(self, graph, skill):
        self.table = torch.randn(
            len(graph.entities), graph.directed_count, len(graph.entities), generator=torch.manual_seed(0)
        )
        self.table[tuple(graph.both_ways(graph.part(Part.VALID)).T)] += skill

    def score(self, evidence, entities, relations):
        return self.table[entities, relations]


@pytest.mark.parametrize(("skill", "fewest", "most"), [(-3, 0, 0), (0, 0, 2), (3, 7, 9)])
def test_mucos_gets_weight_only_where_it_helps(trained, skill, fewest, most):
    members = {"klar": trained.model("klar").ranker, "mucos": Cheat(trained.graph, skill)}
    blend, _ = fit_consensus(trained.graph, members, trained.model("paths").ranker, BlendSettings())
    assert fewest <= np.count_nonzero(blend.member_weights["mucos"]) <= most
