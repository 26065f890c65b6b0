from dataclasses import replace

import numpy as np
import pytest
import torch
from toy import clustered_graph, make_graph, rows_of

from kg_core import text_encoder, training
from kg_core.degree import DegreeRanker
from kg_core.device import choose_device
from kg_core.errors import UserError
from kg_core.graph import Part
from kg_core.training import Schedule, fit
from klar_explorer import Explorer
from klar_explorer.training import plan_training, train_klar


def brief(plan, **changes):
    return replace(plan, schedule=replace(plan.schedule, steps=8, steps_per_check=100), **changes)


def test_klar_learns_what_popularity_cannot(trained):
    metrics = trained.model().record.metrics
    assert metrics["klar"]["mrr"] > 2.5 * metrics["degree"]["mrr"]


def test_the_recorded_metrics_are_those_of_the_stored_weights(trained):
    assert trained.evaluate() == trained.model().record.metrics["klar"]


def test_the_seed_decides_the_weights(toy_plan, empty_home):
    first, again, other = (train_klar(brief(toy_plan, seed=seed)).digest for seed in (1, 1, 2))
    assert first == again != other


def test_held_out_edges_reach_no_weight(toy_plan, empty_home):
    graph = toy_plan.graph

    def digest_after_rewiring(*parts):
        rows = [(h, r, t[0] + "73" if part in parts else t, part) for h, r, t, part in rows_of(graph)]
        names = dict(zip(graph.entities.ids, graph.entities.names, strict=True))
        return train_klar(brief(toy_plan, graph=make_graph(rows, ids=graph.entities.ids, names=names))).digest

    assert (
        digest_after_rewiring()
        == digest_after_rewiring(Part.TEST, Part.VALID)
        != digest_after_rewiring(Part.TRAIN)
    )


def test_the_walks_shown_are_the_ones_that_were_embedded(toy_plan, empty_home, monkeypatch):
    embedded, embed = [], text_encoder.embed_texts
    monkeypatch.setattr(
        text_encoder,
        "embed_texts",
        lambda texts, **options: embedded.extend(texts) or embed(texts, **options),
    )
    train_klar(brief(toy_plan, seed=5))
    explanation = Explorer.open("toy").explain("D10", "G25")
    for view in (explanation.query, explanation.candidate):
        assert " ".join(view.walks) == embedded[toy_plan.graph.entities.find(view.id)]


def test_the_paper_preset_lowers_its_margin_loss(tiny_encoder, empty_home):
    assert plan_training("toy", preset="paper").settings.text_encoder == "Qwen/Qwen3-Embedding-0.6B"
    plan = plan_training("toy", preset="paper", text_encoder=tiny_encoder)
    record = train_klar(replace(plan, schedule=replace(plan.schedule, steps=40, steps_per_check=10)))
    assert (record.settings["loss"], record.settings["margin_negatives"]) == ("margin", 128)
    assert record.history[-1]["loss"] < 0.7 * record.history[0]["loss"]


class Counter(torch.nn.Module):
    """A learner whose only state is the number of steps that it has taken."""

    def __init__(self):
        super().__init__()
        self.steps, self.batches = torch.nn.Parameter(torch.zeros(())), []

    def loss(self, links, rng):
        self.steps.data += 1
        self.batches.append(links)
        return self.steps * 0

    def optimiser(self):
        return torch.optim.SGD(self.parameters())

    def ranker(self):
        return DegreeRanker()


def test_training_stops_early_and_returns_to_its_best_check(monkeypatch):
    ranks = iter([5, 2, 3, 4, 1])
    monkeypatch.setattr(training, "filtered_ranks", lambda *arguments: np.array([next(ranks)]))
    learner, schedule = Counter(), Schedule(steps=100, batch_size=20, steps_per_check=10, patience=2)
    history = fit(learner, clustered_graph(), schedule, rng=np.random.default_rng(0))
    assert [check["step"] for check in history] == [10, 20, 30, 40]
    assert learner.steps.item() == 20


def test_focus_draws_the_questions_links_more_often():
    graph, learner = clustered_graph(), Counter()
    fit(learner, graph, Schedule(steps=1, batch_size=40, focus=8), rng=np.random.default_rng(0))
    shares = np.bincount(learner.batches[0][:, 1]) / np.bincount(graph.training.edges[:, 1])
    assert shares[graph.relation_index["binds"]] > 4 * shares[graph.relation_index["interacts"]]


@pytest.mark.parametrize(
    ("cuda", "mps", "expected"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_the_best_device_is_chosen_unless_one_is_named(monkeypatch, cuda, mps, expected):
    monkeypatch.delenv("KLAR_DEVICE")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert (choose_device().type, choose_device("cpu").type) == (expected, "cpu")
    with pytest.raises(UserError, match="'tpu' is not available"):
        choose_device("tpu")


@pytest.mark.skipif(
    not (torch.cuda.is_available() or torch.backends.mps.is_available()), reason="needs a GPU"
)
def test_a_model_trained_on_a_gpu_scores_the_same_on_the_cpu(toy_plan, empty_home):
    train_klar(replace(toy_plan, device=choose_device("auto")))
    on_gpu, on_cpu = (
        Explorer.open("toy", device=device).rank("D00", kind="gene").scores for device in ("auto", "cpu")
    )
    np.testing.assert_allclose(on_gpu, on_cpu, atol=1e-3)
