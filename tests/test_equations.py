"""Each of the paper's equations against a plain loop."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close
from toy import clustered_graph

from kg_core.graph import Part
from kg_core.negatives import NegativeSampler
from klar_core import losses
from klar_core.experts import ExpertDecoder
from klar_core.fusion import GatedFusion
from klar_core.model import Klar
from klar_core.neighbourhood import Sampling, neighbourhood
from klar_core.settings import KlarSettings

GRAPH = clustered_graph().training
SIZE, WIDTH = len(GRAPH.entities), 8
STEPS = sorted({tuple(step) for step in GRAPH.both_ways(GRAPH.edges).tolist()})
CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def scrambled(module):
    """Random weights, so that no identity or zero can hide a mistake."""
    for parameter in module.parameters():
        parameter.data.normal_(std=0.4)
    return module.eval()


def klar(**settings):
    text = np.random.default_rng(0).normal(size=(SIZE, 5))
    return scrambled(Klar(GRAPH, text, KlarSettings(width=WIDTH, experts=6, **settings)))


def attention_loop(layer, h):
    updated = []
    for u in range(SIZE):
        total = layer.own @ h[u]
        for r in range(GRAPH.directed_count):
            matrix, a = layer.relation[r], layer.attention[r].flatten()
            neighbours = [w for source, relation, w in STEPS if (source, relation) == (u, r)]
            exps = [
                functional.leaky_relu(a @ torch.cat([matrix @ h[u], matrix @ h[w]]), 0.2).exp()
                for w in neighbours
            ]
            for w, weight in zip(neighbours, exps, strict=True):
                total = total + weight / sum(exps) * (matrix @ h[w])
        updated.append(total.tanh())
    return torch.stack(updated)


@pytest.mark.parametrize("layers", [1, 2])
def test_attention_over_a_k_hop_subgraph_equals_the_loop_over_the_whole_graph(layers):
    model, entities = klar(layers=layers), np.array([3, 40, GRAPH.entities.find("D99"), 100])
    h = model.embeddings
    for layer in model.layers:
        h = attention_loop(layer, h)
    expected, actual = model.fusion(h, model.text).vectors[entities], model.encode(entities).vectors
    assert_close(actual, expected, atol=1e-5, rtol=1e-4)
    weights = [model.embeddings, *model.layers.parameters()]
    assert_close(
        torch.autograd.grad(actual.sum(), weights),
        torch.autograd.grad(expected.sum(), weights),
        atol=1e-4,
        rtol=1e-3,
    )


def edges_read(hop):
    return list(
        zip(hop.edge_receivers.tolist(), hop.edge_relations.tolist(), hop.edge_senders.tolist(), strict=True)
    )


def test_sampling_keeps_a_few_distinct_neighbours_and_in_time_all_of_them():
    rng, seen = np.random.default_rng(0), set()
    for _ in range(60):
        sampling = Sampling(2, np.zeros(len(GRAPH.adjacency), dtype=bool), rng)
        (hop,) = neighbourhood(GRAPH.adjacency, np.arange(SIZE), hops=1, device=CPU, sampling=sampling)
        assert hop.group_bounds.diff().max() == 2
        assert len(set(edges_read(hop))) == len(edges_read(hop))
        seen |= set(edges_read(hop))
    assert sorted(seen) == STEPS


def test_a_batchs_own_links_are_hidden_from_message_passing_both_ways():
    model, links, hops = klar(fan_out=100), GRAPH.edges[::5], []
    model.layers[0].register_forward_pre_hook(lambda layer, inputs: hops.append(inputs[1]))
    model.loss(links, np.random.default_rng(0))
    assert set(STEPS) - set(edges_read(hops[0])) == {tuple(step) for step in GRAPH.both_ways(links).tolist()}


def test_gated_fusion():
    fusion, s, t = scrambled(GatedFusion(width=WIDTH, text_width=5)), torch.randn(4, WIDTH), torch.randn(4, 5)
    fused = fusion(s, t)
    for v in range(4):
        gate = torch.sigmoid(fusion.gate.weight @ torch.cat([s[v], t[v]]) + fusion.gate.bias)
        assert_close(fused.gate[v], gate)
        assert_close(
            fused.vectors[v], gate * fusion.project_structure(s[v]) + (1 - gate) * fusion.project_text(t[v])
        )


def test_alignment_loss():
    s, t = torch.randn(5, WIDTH), torch.randn(5, WIDTH)
    exps = [[math.exp(a @ b / a.norm() / b.norm() / 0.3) for b in t] for a in s]
    expected = -sum(math.log(exps[v][v] / sum(exps[v])) for v in range(5)) / 5
    assert losses.alignment_loss(s, t, temperature=0.3).item() == pytest.approx(expected, rel=1e-5)


def routing_loop(decoder, z_h, r):
    first, _, second = decoder.router
    logits = (
        second.weight @ (first.weight @ torch.cat([z_h, decoder.relation[r]]) + first.bias).relu()
        + second.bias
    ).tolist()
    top = sorted(range(len(logits)), key=logits.__getitem__, reverse=True)[: decoder.top_k]
    return logits, {k: math.exp(logits[k]) / sum(math.exp(logits[j]) for j in top) for k in top}


def shares_loop(decoder, z, h, r, t):
    _, weights = routing_loop(decoder, z[h], r)
    return [
        pi * (z[h] @ ((decoder.shared[r, 0] + decoder.own[r, k]) * z[t])).item() for k, pi in weights.items()
    ]


def test_a_score_is_the_weighted_sum_of_the_top_experts():
    ranker = klar(top_k=3).ranker()
    queries = np.array(STEPS[::37])
    scores = ranker.score(GRAPH, queries[:, 0], queries[:, 1])
    for row, (h, r, t) in enumerate(queries):
        expected = shares_loop(ranker.decoder, ranker.vectors, h, r, t)
        assert scores[row, t].item() == pytest.approx(sum(expected), abs=1e-5)
        assert ranker.expert_shares(np.array([h]), np.array([r]), t)[1][0].tolist() == pytest.approx(
            expected, abs=1e-5
        )


def test_load_and_importance_losses():
    decoder = scrambled(ExpertDecoder(width=WIDTH, relation_count=3, experts=64, top_k=2))
    heads, relations = torch.randn(20, WIDTH), torch.arange(20) % 3
    loops = [routing_loop(decoder, z, r) for z, r in zip(heads, relations, strict=True)]
    load, importance = 0, []
    for k in range(64):
        chosen = sum(k in weights for _, weights in loops) / 40
        probability = sum(math.exp(logits[k]) / sum(map(math.exp, logits)) for logits, _ in loops) / 20
        load += 64 * chosen * probability
        importance.append(sum(weights.get(k, 0) for _, weights in loops))
    routing = decoder.route(heads, relations)
    assert losses.load_loss(routing).item() == pytest.approx(load, rel=1e-5)
    assert losses.importance_loss(routing).item() == pytest.approx(
        np.var(importance) / np.mean(importance) ** 2, rel=1e-5
    )


def test_margin_loss():
    positives, negatives = torch.randn(4), torch.randn(4, 128)
    expected = sum(max(0, 0.7 + negatives[i, j] - positives[i]) for i in range(4) for j in range(128)) / 4
    assert_close(losses.margin_loss(positives, negatives, margin=0.7), expected)


@pytest.mark.parametrize("loss", ["cross-entropy", "margin"])
def test_the_whole_objective(loss, monkeypatch):
    """Every entity is a negative here, so cross-entropy is exact; the margin's sample is large."""
    monkeypatch.setattr(NegativeSampler, "_QUERIES_PER_CONTEST", 16)
    weights = {"alignment_weight": 0.3, "load_weight": 0.2, "importance_weight": 0.1, "cubic_weight": 0.05}
    model, links = klar(loss=loss, fan_out=100, margin_negatives=40_000, **weights), GRAPH.edges[::9]
    actual = model.loss(links, np.random.default_rng(0)).item()

    rest = np.delete(GRAPH.edges, np.s_[::9], axis=0)
    model.graph = replace(GRAPH, edges=rest, parts=np.full(len(rest), Part.TRAIN))
    fused, decoder, kinds = model.encode(np.arange(SIZE)), model.decoder, GRAPH.entities.kinds
    z, terms, asked = fused.vectors, [], GRAPH.both_ways(links).tolist()
    for h, r, t in asked:
        pool = [e for e in range(SIZE) if kinds[e] == kinds[t]]
        own = sum(shares_loop(decoder, z, h, r, t))
        rivals = [sum(shares_loop(decoder, z, h, r, e)) for e in pool if (h, r, e) not in STEPS]
        if loss == "margin":
            term = 20_000 * sum(max(0, 1 + rival - own) for rival in rivals) / len(pool)
        else:
            term = -math.log(math.exp(own) / sum(map(math.exp, [own, *rivals])))
        mixture = sum(
            pi * (decoder.shared[r, 0] + decoder.own[r, k])
            for k, pi in routing_loop(decoder, z[h], r)[1].items()
        )
        terms.append(term + 0.05 * sum((vector.abs() ** 3).sum().item() for vector in (z[h], mixture, z[t])))
    heads, relations = torch.tensor(sorted({(h, r) for h, r, _ in asked})).T
    routing = decoder.route(z[heads], relations)
    expected = (
        np.mean(terms)
        + 0.3 * losses.alignment_loss(fused.structure, fused.text, temperature=model.settings.temperature)
        + 0.2 * losses.load_loss(routing)
        + 0.1 * losses.importance_loss(routing)
    )
    assert actual == pytest.approx(expected.item(), rel=2e-3 if loss == "margin" else 1e-5)
