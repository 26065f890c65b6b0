"""Explaining one link, and the experts behind it."""

import json
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
import torch
from toy import all_training, make_graph

from benchmarks.faithfulness import score_drops
from kg_core.answer_scorer import AnswerScorer
from klar_core.experts import ExpertDecoder
from klar_core.insight import Insight
from klar_core.model import Klar
from klar_core.ranker import KlarRanker
from klar_core.settings import KlarSettings
from klar_explorer.explaining.expert_survey import survey_experts
from klar_explorer.exports.tables import to_csv
from klar_explorer.models.model import Model


@pytest.mark.parametrize("kind", ["gene", "drug"])
def test_the_paths_contributions_add_up_to_the_metapaths_shares(trained, kind):
    ranking, listed = trained.rank("D30", kind=kind, hide="none"), 0
    for candidate in ranking.shown[:8].tolist():
        counted = ranking.breakdown.counted_paths(candidate, None)
        shares = trained.explain_rows(ranking.entity, candidate, ranking).shares
        parts = [own.contribution for own in counted]
        assert parts == sorted(parts, reverse=True) and len({own.path for own in counted}) == len(parts)
        assert sum(parts) == pytest.approx(shares.query("model == 'paths'")["share"].sum(), abs=1e-4)
        listed += len(parts)
    assert listed > 1


def test_removing_the_top_paths_lowers_the_score_more_than_removing_random_ones(starter):
    top, drawn = score_drops(starter, "gene", 12).T
    assert top.mean() > drawn.mean() and (top > drawn).sum() > 3 * (top < drawn).sum()


def test_what_counted_is_kept_apart_from_context(trained):
    explanations = [trained.explain("D30", gene) for gene in ("G31", "G32", "G33", "G34")]
    for own in explanations:
        forms = set(own.shares["metapath"].str.removesuffix(" (look-alikes)"))
        assert set(own.counted_paths["metapath"]) <= forms
        assert not set(own.context_paths["metapath"]) & forms
    assert any(len(own.context_paths) and len(own.counted_paths) for own in explanations)
    alone = trained.explain("D30", "G31", model="klar")
    assert alone.counted_paths.empty and alone.context_paths["path"].tolist() == alone.paths


def test_paths_through_a_chosen_node(starter):
    whole = starter.explain("Marfan syndrome", "TGFB2")
    narrowed = starter.explain("Marfan syndrome", "TGFB2", through="Dural ectasia")
    assert narrowed.paths and all(
        "Dural ectasia" in own for own in [*narrowed.paths, *narrowed.counted_paths["path"]]
    )
    assert narrowed.counted[0] in whole.counted and narrowed.score == whole.score
    assert not starter.explain("Marfan syndrome", "TGFB2", through="Actos").paths


def test_each_models_rank_is_the_one_in_its_own_table(trained):
    candidate = trained.predict("D30", kind="gene")["candidate_id"][2]
    ranks = trained.explain("D30", candidate).ranks
    assert list(ranks) == ["consensus", "klar", "mucos", "paths", "complex", "degree"]
    for model, rank in ranks.items():
        scores = trained.predict("D30", kind="gene", model=model, top=None).set_index("candidate_id")["score"]
        assert rank == 1 + (scores > scores[candidate]).sum()


def test_a_pair_that_no_question_covers_gets_context_and_no_score(starter):
    explanation = starter.explain("Marfan syndrome", "losartan")
    assert (explanation.score, explanation.ranks) == (None, {}) and "cannot rank" in explanation.question
    assert json.loads(json.dumps(explanation.to_dict()))["shares"] == []
    assert "is targeted by pioglitazone" in starter.explain("T2DM", "Actos").paths[0]
    assert not any(edge.predicted for edge in starter.explain("T2DM", "Actos").picture().edges)


def test_an_edges_source_and_papers(starter):
    explanation = starter.explain("apomorphine", "DRD2")
    direct = explanation.sources.iloc[0]
    assert direct["statement"] == "apomorphine targets DRD2." and "2020.5" in direct["source"]
    assert direct["pubmed"].replace("|", "").isdigit() and explanation.status.startswith("known")
    search = starter.explain("Parkinson disease, late-onset", "LRRK2").pubmed_search
    assert parse_qs(urlsplit(search).query)["term"] == ["(Parkinson disease late-onset) AND (LRRK2)"]


@pytest.mark.parametrize("layers", [1, 2])
def test_the_stored_neighbours_are_those_that_the_attention_equation_favours(layers):
    rows = [f"D1 associates G{n}" for n in range(6)] + ["C1 treats D1", "G1 interacts G2", "G1 interacts G3"]
    graph = make_graph(all_training(*rows), ids=["D0"])
    torch.manual_seed(0)
    text = np.random.default_rng(0).normal(size=(len(graph.entities), 4))
    model = Klar(graph, text, KlarSettings(width=8, layers=layers)).eval()
    attended = Insight.from_arrays(
        Insight.measure(model, np.random.default_rng(0)).to_arrays(), graph
    ).attended
    # The last layer's input, for every entity.
    inputs = []
    model.layers[-1].register_forward_pre_hook(lambda _, given: inputs.append(given[0].detach()))
    model.encode(np.arange(len(graph.entities)))
    states, layer, steps = inputs[0], model.layers[-1], graph.both_ways(graph.edges).tolist()
    for entity in range(len(graph.entities)):
        expected = []
        for relation in sorted({r for u, r, _ in steps if u == entity}):
            others = [w for u, r, w in steps if (u, r) == (entity, relation)]
            matrix, vector = layer.relation[relation], layer.attention[relation].flatten()
            logits = torch.stack(
                [vector @ torch.cat([matrix @ states[entity], matrix @ states[w]]) for w in others]
            )
            weights = torch.nn.functional.leaky_relu(logits, 0.2).softmax(dim=0).tolist()
            expected += [
                (relation, w, a) for a, w in sorted(zip(weights, others, strict=True), reverse=True)[:3]
            ]
        np.testing.assert_allclose(
            np.column_stack(attended.of(entity)), np.reshape(expected, (-1, 3)), atol=1e-3
        )


def test_routing_lists_every_expert_and_its_shares_make_klars_score(trained):
    best = trained.predict("D00", kind="drug", model="klar").iloc[0]
    table = trained.routing("D00", kind="drug")
    assert len(table) == 2 * 64 and set(table["candidate_name"]) == {best["candidate_name"]}
    assert table["share"].sum() == pytest.approx(best["score"], abs=1e-3)
    for _, own in table.groupby("relation"):
        top = own.nlargest(2, "logit")
        assert top["chosen"].all() and own["chosen"].sum() == 2
        assert top["routing_weight"].tolist() == pytest.approx(
            np.exp(top["logit"]) / np.exp(top["logit"]).sum()
        )


def test_an_experts_picks_are_its_own_distmult_ranking(trained):
    ranking, graph = trained.rank("D00", kind="gene", model="klar"), trained.graph
    vectors, decoder = ranking.model.ranker.vectors, ranking.model.ranker.decoder
    relation, picks = graph.relation_index["associates"], trained.routing("D00", kind="gene")["picks"]
    for expert in (0, 17, 63):
        asked = (
            vectors[ranking.entity] * (decoder.shared[relation, 0] + decoder.own[relation, expert]).detach()
        )
        best = sorted(ranking.shown.tolist(), key=lambda gene: -float(asked @ vectors[gene]))[:10]
        assert picks[expert] == "; ".join(graph.entities.names[gene] for gene in best)


def hand_made_klar(graph, *, experts_differ):
    """Expert k serves cluster k. Where they differ, each reads only its own cluster's dimension."""
    clusters = torch.tensor([int(own[1]) % 8 for own in graph.entities.ids])
    decoder = ExpertDecoder(width=16, relation_count=graph.directed_count, experts=8, top_k=1).requires_grad_(
        False
    )
    first, _, last = decoder.router
    for layer in (first, last):
        layer.weight.copy_(torch.eye(*layer.weight.shape))
        layer.bias.zero_()
    decoder.shared.zero_()
    decoder.own.copy_(torch.eye(8, 16) if experts_differ else torch.ones(8, 16))
    gates = np.where(graph.entities.of_kind("gene"), 0.25, 0.75)
    return Model("klar", graph, KlarRanker(AnswerScorer(graph, torch.eye(16)[clusters]), gates, decoder))


def test_the_survey_tells_experts_that_specialise_from_experts_that_do_not(trained):
    alike, apart = (
        survey_experts(hand_made_klar(trained.graph, experts_differ=own)) for own in (False, True)
    )
    assert "experts hardly specialise" in alike.verdict and not alike.trials["loss"].any()
    assert "experts specialise" in apart.verdict and apart.trials["loss_low"][1] > 0
    assert apart.experts["load"].sum() == pytest.approx(1) and 7.5 < apart.effective_experts <= 8
    assert apart.relation_information < 0.05  # they go by cluster, and every relation has every cluster
    assert apart.by_relation.sum(axis=1).tolist() == pytest.approx([1] * 9)
    assert apart.gates.set_index("kind")["gate"].to_dict() == {"disease": 0.75, "drug": 0.75, "gene": 0.25}


def test_the_commands_give_the_apis_results(klar, trained, tmp_path):
    assert klar("routing", "toy", "D00", "--kind", "gene")[1] == to_csv(trained.routing("D00", kind="gene"))
    assert json.loads(klar("experts", "toy", "--json")[1]) == trained.experts().to_dict()
    assert "specialise" in klar("experts", "toy")[1]
    quality = json.loads(klar("quality", "toy", "--json")[1])
    assert quality == trained.quality().to_dict() and "No terms." in klar("quality", "toy")[1]
    own = next(
        row for row in quality["results"] if (row["question"], row["model"]) == ("disease to gene", "klar")
    )
    assert own["mrr"] == pytest.approx(trained.evaluate(model="klar")["questions"]["disease to gene"]["mrr"])
    assert klar("explain", "toy", "D00", "D01", "--picture", tmp_path / "pair.svg")[0] == 0
    assert "D01" in (tmp_path / "pair.svg").read_text()
