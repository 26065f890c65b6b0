import numpy as np
import pytest
import torch
from toy import clustered_graph, with_steps

from kg_core import text_encoder, training
from kg_core.batches import Schedule
from kg_core.degree import DegreeRanker
from kg_core.device import choose_device
from kg_core.errors import UserError
from kg_core.evaluation import evaluate
from kg_core.training import fit
from klar_core.ablations import ABLATIONS
from klar_core.alignment import measure_alignment
from klar_explorer import Explorer
from klar_explorer.training.fitting import embed_walks, fit_klar
from klar_explorer.training.plan import plan_training
from klar_explorer.training.trainer import fit_model, train


@pytest.mark.parametrize("model", ["klar", "mucos", "complex", "paths", "consensus"])
def test_each_model_learns_what_popularity_cannot_and_records_its_stored_weights(trained, model):
    metrics = trained.model(model).record.metrics
    assert metrics[model]["mrr"] > 2.5 * metrics["degree"]["mrr"]
    assert trained.evaluate(model=model) == metrics[model] | {"model": model}


@pytest.mark.parametrize("model", ["klar", "mucos", "complex", "paths"])
def test_the_seed_decides_the_weights(toy_plan, empty_home, model):
    plans = [with_steps(toy_plan, 8, seed=seed, models=(model,)) for seed in (1, 1, 2)]
    first, again, other = (train(plan)[model].digest for plan in plans)
    assert first == again != other


def test_what_is_trained_follows_from_what_is_there(toy_plan, empty_home):
    def planned(model):
        return plan_training("toy", model=model).models

    assert planned(None) == planned("consensus") == ("klar", "mucos", "paths", "consensus")
    assert (planned("klar"), planned("complex")) == (("klar",), ("complex",))
    train(with_steps(toy_plan, 1))
    assert (planned("consensus"), planned("klar")) == (("consensus",), ("klar", "consensus"))


@pytest.mark.parametrize("name", ABLATIONS)
def test_each_ablation_is_a_model_of_its_own_that_learns(toy_plan, name):
    plan = with_steps(toy_plan, 20, check=10)
    text = embed_walks(plan)
    model, history = fit_klar(plan, text, build=ABLATIONS[name])
    assert history[-1]["loss"] < history[0]["loss"]
    full, _ = fit_klar(plan, text)
    assert torch.equal(model.ranker().vectors, full.ranker().vectors) == (name == "full")


def test_without_text_the_text_changes_nothing_and_alignment_needs_its_loss(toy_plan):
    plan, text = with_steps(toy_plan, 40), embed_walks(toy_plan)
    first, second = (fit_klar(plan, own, build=ABLATIONS["no-text"])[0] for own in (text, text[::-1].copy()))
    assert torch.equal(first.ranker().vectors, second.ranker().vectors)
    aligned, unaligned = (
        measure_alignment(fit_klar(plan, text, build=ABLATIONS[name])[0], np.arange(len(text)))
        for name in ("full", "no-alignment")
    )
    assert aligned.text_ranks.mean() < unaligned.text_ranks.mean()
    assert aligned.matched.mean() > aligned.mismatched.mean()


def test_the_walks_shown_are_the_ones_that_were_embedded(toy_plan, empty_home, monkeypatch):
    embedded, embed = [], text_encoder.embed_texts
    monkeypatch.setattr(
        text_encoder,
        "embed_texts",
        lambda texts, **options: embedded.extend(texts) or embed(texts, **options),
    )
    train(with_steps(toy_plan, 8, seed=5, models=("klar",)))
    explanation = Explorer.open("toy").explain("D10", "G25")
    for view in (explanation.query, explanation.candidate):
        assert " ".join(view.walks) == embedded[toy_plan.graph.entities.find(view.id)]


def test_the_paper_preset_lowers_its_margin_loss(tiny_encoder, empty_home):
    assert plan_training("toy", preset="paper").recipe.klar.text_encoder == "Qwen/Qwen3-Embedding-0.6B"
    plan = plan_training("toy", preset="paper", text_encoder=tiny_encoder)
    record = train(with_steps(plan, 40, check=10, models=("klar",)))["klar"]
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
    monkeypatch.setattr(training, "link_ranks", lambda *arguments: np.array([next(ranks)]))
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


@pytest.mark.parametrize("model", ["klar", "mucos", "complex"])
def test_each_model_learns_in_mixed_precision_too(toy_plan, monkeypatch, model):
    """As on a GPU, but by the CPU's own 16-bit products."""
    used = set()

    def on_the_cpu(device, dtype):
        used.add(dtype)
        return torch.autocast("cpu", dtype=dtype)

    for module in ("kg_core.training", "mucos_core.ranker"):
        monkeypatch.setattr(f"{module}.mixed_precision", on_the_cpu)
    ranker = fit_model(model, toy_plan, {})[1].ranker
    mrr, popularity = (evaluate(own, toy_plan.graph)["mrr"] for own in (ranker, DegreeRanker()))
    assert mrr > 2.5 * popularity and torch.bfloat16 in used
