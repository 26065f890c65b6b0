"""The blend and the enrichment, on lineups whose truth is known, and the baseline's equation."""

import numpy as np
import pytest
import torch
from toy import clustered_graph

from kg_core.complex import Complex, ComplexSettings
from kg_core.enrichment import fit_curve
from kg_core.lineups import Lineups
from kg_core.listwise import fit_weights
from klar_explorer.training.blending import BlendSettings, blend


def drawn_lineups(truth, queries, *, candidates=100, seed=0):
    """Each query's answer is drawn by the softmax of features that `truth` weighs."""
    generator = torch.manual_seed(seed)
    features = torch.randn(queries, candidates, len(truth), generator=generator)
    chosen = (features @ torch.tensor(truth)).softmax(dim=1).multinomial(1, generator=generator)[:, 0]
    rows, weights = torch.arange(queries), torch.ones(queries, candidates)
    weights[rows, chosen] = 0
    return Lineups(features, weights, features[rows, chosen], rows)


def mrr(lineups, weights):
    return (1 / lineups.project(weights[:, None]).ranks()).mean().item()


def test_the_fit_recovers_the_proportions_of_the_true_weights():
    weights = fit_weights(drawn_lineups([2.0, -1.0, 0.0], 3000), prior=torch.zeros(3), stiffness=1)
    assert (weights / weights[0]).tolist() == pytest.approx([1, -0.5, 0], abs=0.05)


def test_a_blend_beats_each_part_where_they_know_different_things():
    truth = [1.5, 1.5, 0.0]
    weights, _ = blend(drawn_lineups(truth, 400), torch.eye(3), torch.tensor([0.5, 0.5, 0]), BlendSettings())
    fresh = drawn_lineups(truth, 2000, seed=1)
    assert mrr(fresh, weights) > 1.3 * max(mrr(fresh, part) for part in torch.eye(3))


@pytest.mark.parametrize("queries", [30, 400])
def test_a_blend_is_as_good_as_the_one_part_that_knows_anything(queries):
    truth = [0.0, 3.0, 0.0]
    weights, _ = blend(
        drawn_lineups(truth, queries), torch.eye(3), torch.tensor([2.0, 0.2, 0]), BlendSettings()
    )
    fresh = drawn_lineups(truth, 2000, seed=1)
    assert mrr(fresh, weights) > 0.95 * mrr(fresh, torch.tensor(truth))


def test_a_relation_with_few_links_stays_near_the_shared_weights():
    truth = [1.0, 1.0, 0.0]
    weights, _ = blend(drawn_lineups(truth, 2), torch.eye(3), torch.tensor(truth), BlendSettings())
    assert weights.tolist() == pytest.approx(truth, abs=0.2)


def test_enrichment_is_the_true_ratio_and_is_flat_for_noise():
    lineups = drawn_lineups([1.0, 0.0], 6000)
    informed, noise = (fit_curve(lineups.project(column[:, None])) for column in torch.eye(2))
    # Drawn by the softmax, a candidate is the answer exp(standing) times as often as the average one.
    standings = np.array([-1.0, 0, 1, 2])
    np.testing.assert_allclose(informed.at(standings), np.exp(standings), rtol=0.15)
    np.testing.assert_allclose(noise.at(standings), 1, atol=0.15)
    assert fit_curve(drawn_lineups([1.0], 9)) is None


def test_complex_scores_are_the_real_part_of_the_trilinear_product():
    graph = clustered_graph()
    model = Complex(graph, ComplexSettings(width=8))
    entities, relations = (
        torch.complex(*torch.nn.init.normal_(table.data).chunk(2, dim=1))
        for table in (model.vectors, model.relations)
    )
    for head, relation, tail in graph.both_ways(graph.edges[::40]).tolist():
        score = model.ranker().score(graph, np.array([head]), np.array([relation]))[0, tail].item()
        expected = (entities[head] * relations[relation] * entities[tail].conj()).sum().real.item()
        assert score == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("model", ["consensus", "paths"])
def test_the_terms_of_a_ranking_add_up_to_the_scores_that_are_evaluated(trained, model):
    ranking = trained.rank("D21", kind="drug", model=model)
    relations, candidates = np.array(ranking.question.relations), ranking.ordered
    scores = ranking.model.ranker.score(trained.graph, np.full(2, ranking.entity), relations).numpy()
    np.testing.assert_allclose(
        ranking.scores[candidates], ranking.relation_weights @ scores[:, candidates], atol=1e-4
    )
