import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from toy import with_steps

from kg_core.archive import read_archive, write_archive
from kg_core.errors import UserError
from kg_core.graph import Part
from klar_explorer import Explorer
from klar_explorer.models.checkpoints import SHIPPED, load_checkpoint, trained_path
from klar_explorer.training.plan import plan_training
from klar_explorer.training.trainer import train

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def copy(trained, tmp_path):
    return shutil.copy(trained_path("toy", "klar"), tmp_path / "klar.safetensors")


@pytest.mark.parametrize(
    "spoil",
    [lambda data: data[:-100], lambda data: b"", lambda data: data[:-1] + bytes([data[-1] ^ 1])],
    ids=["cut off", "empty", "one bit"],
)
def test_a_damaged_checkpoint_is_refused(trained, copy, spoil):
    copy.write_bytes(spoil(copy.read_bytes()))
    with pytest.raises(UserError, match="damaged"):
        load_checkpoint(copy, trained.graph, "klar")


def test_a_checkpoint_from_a_later_release_is_refused(trained, copy):
    arrays, record = read_archive(copy)
    write_archive(copy, arrays, record | {"format_version": 99})
    with pytest.raises(UserError, match="Upgrade"):
        load_checkpoint(copy, trained.graph, "klar")


def test_a_checkpoint_for_other_edges_is_refused(trained, copy):
    with pytest.raises(UserError, match="other edges"):
        load_checkpoint(copy, trained.graph.up_to(Part.VALID), "klar")


def test_a_checkpoint_of_another_model_is_refused(trained, copy):
    with pytest.raises(UserError, match="holds a klar model"):
        load_checkpoint(copy, trained.graph, "complex")


@pytest.mark.parametrize(
    ("folders", "models"),
    [
        (["format-1"], ["klar"]),
        (["format-2"], ["consensus", "klar", "paths", "complex"]),
        (["format-2", "format-2-mucos"], ["consensus", "mucos"]),
        (["format-2", "format-2-word-pieces"], ["consensus", "mucos"]),
        (["format-3"], ["klar"]),
    ],
)
def test_each_released_format_still_gives_the_results_that_it_records(empty_home, folders, models):
    for folder in folders:
        shutil.copytree(FIXTURES / folder, empty_home / "models" / "toy", dirs_exist_ok=True)
    explorer = Explorer.open("toy")
    assert explorer.model().name == models[0]
    for model in models:
        recorded = explorer.model(model).record.metrics[model]["mrr"]
        assert explorer.evaluate(model=model)["mrr"] == pytest.approx(recorded)
        assert explorer.predict("D00", kind="drug", model=model)["enrichment"].dtype == float
        assert explorer.quality(model=model).results["mrr"][0] == recorded
    assert explorer.explain("D00", "G05").attended.empty == (folders != ["format-3"])


def test_damaged_attention_is_refused_though_no_score_depends_on_it(trained, copy):
    arrays, record = read_archive(copy)
    write_archive(copy, arrays | {"insight.places": arrays["insight.places"] + 1}, record)
    with pytest.raises(UserError, match="damaged"):
        load_checkpoint(copy, trained.graph, "klar")


def test_a_consensus_from_before_mucos_is_refitted_without_it_until_it_is_trained(toy_plan, empty_home):
    shutil.copytree(FIXTURES / "format-2", empty_home / "models" / "toy")
    for model, parts in (("klar", {"klar"}), ("mucos", {"klar", "mucos"})):
        train(with_steps(toy_plan, 2, models=plan_training("toy", model=model).models))
        explorer = Explorer.open("toy")
        assert set(explorer.model().parts) == parts
        assert explorer.predict("D00", kind="gene")["mucos_rank"].notna().all() == ("mucos" in parts)


def test_an_open_explorer_picks_up_new_weights(toy_plan, empty_home):
    explorer = Explorer.open("toy")
    with pytest.raises(UserError, match="klar train toy"):
        explorer.predict("D00", kind="gene")
    for steps in (1, 2):
        record = train(with_steps(toy_plan, steps))["consensus"]
        assert explorer.predict("D00", kind="gene")["checkpoint"][0] == record.label


def test_a_consensus_is_never_served_with_weights_that_it_was_not_fitted_to(toy_plan, empty_home):
    train(with_steps(toy_plan, 1))
    record = train(with_steps(toy_plan, 2, models=("klar",)))["klar"]
    explorer = Explorer.open("toy")
    assert explorer.predict("D00", kind="gene")["checkpoint"][0] == record.label
    with pytest.raises(UserError, match="klar train toy --model consensus"):
        explorer.model("consensus")


def test_shipped_weights_are_small_and_hold_no_names():
    paths = list(SHIPPED.rglob("*.safetensors"))
    assert {path.parent.name for path in paths} == {"starter", "hetionet"}
    assert sum(path.stat().st_size for path in paths) < 45e6
    assert not any(word in path.read_bytes() for path in paths for word in (b"OMIM:", b"Gene::", b"syndrome"))


@pytest.mark.parametrize("model", ["klar", "mucos", "consensus"])
def test_the_starter_weights_do_what_they_record(starter, model):
    measured, recorded = starter.evaluate(model=model), starter.model(model).record.metrics
    assert measured["mrr"] == pytest.approx(recorded[model]["mrr"], abs=1e-4)
    own, degree = (
        metrics["relations"]["disease_gene"]["tail"]["mrr"] for metrics in (measured, recorded["degree"])
    )
    assert own >= 10 * degree


def test_the_hetionet_weights_fit_the_graph(shared_data):
    table = Explorer.open("hetionet").predict("PCOS", kind="gene")
    assert len(table) == 50 and set(table["candidate_kind"]) == {"gene"}
    assert set(table["model"]) == {"consensus"}


def test_serving_imports_no_training_library(starter):
    script = (
        "import sys; from klar_explorer import Explorer; Explorer.open().explain('Actos', 'PPARA');"
        "print({'torch_geometric', 'sentence_transformers', 'transformers', 'streamlit'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
