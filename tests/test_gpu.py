"""On a real GPU where there is one, and always on a simulated one, in a process of its own."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from toy import with_steps

from kg_core import device as devices
from kg_core.device import CPU
from kg_core.ranks import link_ranks
from kg_core.text_encoder import embed_texts
from klar_explorer import Explorer, UserError
from klar_explorer.models.checkpoints import TRAINED_MODELS
from klar_explorer.training.trainer import fit_model, train

SIMULATING = "KLAR_TEST_SIMULATED_GPU"
simulated_only = pytest.mark.skipif(SIMULATING not in os.environ, reason="runs within the simulation")


@pytest.fixture
def simulation(monkeypatch):
    if SIMULATING not in os.environ:
        yield None
        return
    from simulated_gpu import SimulatedGpu

    monkeypatch.setattr(devices, "available_devices", lambda: ["simulated", "cpu"])
    with SimulatedGpu() as running:
        yield running


@pytest.fixture
def gpu(simulation):
    if (device := devices.choose_device("auto")) == CPU:
        pytest.skip("needs a GPU")
    return device


@pytest.fixture
def short_plan(toy_plan, empty_home):
    paths = replace(toy_plan.recipe.paths, metapaths=(4, 2), description_folds=1)
    return with_steps(replace(toy_plan, recipe=replace(toy_plan.recipe, paths=paths)), 4, check=2)


@pytest.mark.skipif(SIMULATING in os.environ, reason="this is the simulation")
def test_these_tests_pass_on_a_simulated_gpu():
    command = [sys.executable, "-m", "pytest", "-n", "0", "-p", "no:cacheprovider", "-rs", __file__]
    run = subprocess.run(command, env=os.environ | {SIMULATING: "1"}, capture_output=True, text=True)
    assert run.returncode == 0 and "needs a GPU" not in run.stdout, run.stdout + run.stderr


@simulated_only
def test_the_simulation_refuses_a_tensor_on_the_wrong_device(gpu):
    on_gpu = torch.ones(3, device=gpu)
    with pytest.raises(RuntimeError, match="same device"):
        on_gpu + torch.ones(3)
    with pytest.raises(RuntimeError, match="same device"):
        torch.ones(3)[on_gpu.long()]
    with pytest.raises((TypeError, RuntimeError)):
        on_gpu.numpy()


@pytest.mark.parametrize("trained_on_gpu", [True, False])
def test_checkpoints_move_either_way_and_give_the_same_rankings(gpu, short_plan, trained_on_gpu):
    train(replace(short_plan, device=gpu if trained_on_gpu else CPU))
    there, here = (Explorer.open("toy", device=own) for own in ("auto", "cpu"))
    for model in TRAINED_MODELS:
        scores = there.model(model).ranker.score(there.graph, np.array([0]), np.array([1]))
        assert scores.device.type == gpu.type
        actual, expected = (own.rank("D00", kind="drug", model=model) for own in (there, here))
        np.testing.assert_allclose(actual.scores, expected.scores, atol=0.01)
        # Only near ties may change places.
        assert (np.diff(expected.scores[actual.shown]) < 0.02).all()
        assert there.evaluate(model=model)["mrr"] == pytest.approx(
            here.evaluate(model=model)["mrr"], abs=0.01
        )
    assert there.evaluate(task="relation", sample=20)["queries"] == 20
    for table in (
        lambda own: own.explain("D00", "G05").experts,
        lambda own: own.relate("C00", "D01"),
        lambda own: own.routing("D00", kind="gene")[["logit", "share"]],
        lambda own: own.describe(["G03", "G04"]).predict(),
        lambda own: own.experts().by_relation,
    ):
        pd.testing.assert_frame_equal(table(there), table(here), atol=0.01)


def test_the_paper_preset_trains_there(gpu, short_plan):
    recipe = short_plan.recipe
    recipe = replace(
        recipe,
        klar=replace(recipe.klar, loss="margin", layers=2),
        mucos=replace(recipe.mucos, word_pieces=True, dropout=0.1),
    )
    records = train(replace(short_plan, recipe=recipe, device=gpu, models=("klar", "mucos")))
    assert all(np.isfinite(record.history[-1]["loss"]) for record in records.values())


def test_a_stopped_run_resumes_there(gpu, short_plan):
    plan = replace(short_plan, device=gpu, models=("klar",))
    whole = train(plan)["klar"].history

    def stop(stage, done, total, note=""):
        if stage.endswith("Training") and done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(plan, progress=stop)
    assert train(plan, resume=True)["klar"].history[-1] == pytest.approx(whole[-1], rel=0.02)


@simulated_only
def test_evaluation_shrinks_to_fit_and_fetches_no_scores(gpu, simulation, short_plan):
    graph, models = short_plan.graph, {}
    for name in ("klar", "mucos", "paths", "consensus"):
        models[name] = fit_model(name, replace(short_plan, device=gpu), models)[1]
    ranker, links = models["consensus"].ranker, graph.edges[:60]
    simulation.biggest_made = simulation.numbers_fetched = 0
    whole = link_ranks(ranker, graph, links)
    assert simulation.numbers_fetched <= whole.size
    simulation.largest = 20 * len(graph.entities)
    np.testing.assert_array_equal(link_ranks(ranker, graph, links), whole)
    assert simulation.refusals


@simulated_only
def test_training_and_embedding_shrink_to_fit(gpu, simulation, short_plan, tiny_encoder):
    plan = replace(short_plan, device=gpu)
    fit_model("complex", plan, {})
    simulation.largest = simulation.biggest_made // 2
    assert np.isfinite(fit_model("complex", plan, {})[0].history[-1]["loss"]) and simulation.refusals
    texts, simulation.largest, simulation.refusals = [f"text {n}" for n in range(200)], 10_000, 0
    there = embed_texts(texts, model=tiny_encoder, device=gpu)
    assert simulation.refusals
    np.testing.assert_allclose(there, embed_texts(texts, model=f"{tiny_encoder}/", device=CPU), atol=2e-2)


@simulated_only
def test_weights_that_do_not_fit_are_refused_in_plain_words(gpu, simulation, short_plan):
    train(replace(short_plan, models=("complex",)))
    simulation.largest = 100
    with pytest.raises(UserError, match="too little free memory"):
        Explorer.open("toy", device="auto").predict("D00", kind="gene", model="complex")
    with pytest.raises(UserError, match="too little free memory"):
        fit_model("complex", replace(short_plan, device=gpu), {})
