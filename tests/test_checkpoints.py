import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from kg_core.archive import read_archive, write_archive
from kg_core.errors import UserError
from kg_core.graph import Part
from klar_explorer import Explorer
from klar_explorer.checkpoints import SHIPPED, load_checkpoint, trained_path
from klar_explorer.training import train_klar


@pytest.fixture
def copy(trained, tmp_path):
    return shutil.copy(trained_path("toy"), tmp_path / "klar.safetensors")


@pytest.mark.parametrize(
    "spoil",
    [lambda data: data[:-100], lambda data: b"", lambda data: data[:-1] + bytes([data[-1] ^ 1])],
    ids=["cut off", "empty", "one bit"],
)
def test_a_damaged_checkpoint_is_refused(trained, copy, spoil):
    copy.write_bytes(spoil(copy.read_bytes()))
    with pytest.raises(UserError, match="damaged"):
        load_checkpoint(copy, trained.graph)


def test_a_checkpoint_from_a_later_release_is_refused(trained, copy):
    arrays, record = read_archive(copy)
    write_archive(copy, arrays, record | {"format_version": 2})
    with pytest.raises(UserError, match="Upgrade"):
        load_checkpoint(copy, trained.graph)


def test_a_checkpoint_for_other_edges_is_refused(trained, copy):
    with pytest.raises(UserError, match="other edges"):
        load_checkpoint(copy, trained.graph.up_to(Part.VALID))


def test_a_checkpoint_of_format_1_still_gives_the_results_that_it_records(empty_home):
    trained_path("toy").parent.mkdir(parents=True)
    shutil.copy(Path(__file__).parent / "fixtures" / "toy-format-1.safetensors", trained_path("toy"))
    explorer = Explorer.open("toy")
    assert explorer.evaluate()["mrr"] == pytest.approx(explorer.model().record.metrics["klar"]["mrr"])


def test_an_open_explorer_picks_up_new_weights(toy_plan, empty_home):
    explorer = Explorer.open("toy")
    with pytest.raises(UserError, match="klar train toy"):
        explorer.predict("D00", kind="gene")
    for steps in (1, 2):
        record = train_klar(replace(toy_plan, schedule=replace(toy_plan.schedule, steps=steps)))
        assert explorer.predict("D00", kind="gene")["checkpoint"][0] == record.label


def test_shipped_weights_are_small_and_hold_no_names():
    paths = list(SHIPPED.rglob("*.safetensors"))
    assert {path.parent.name for path in paths} == {"starter", "hetionet"}
    assert sum(path.stat().st_size for path in paths) < 45e6
    assert not any(word in path.read_bytes() for path in paths for word in (b"OMIM:", b"Gene::", b"syndrome"))


def test_the_starter_weights_do_what_they_record(starter):
    measured, recorded = starter.evaluate(), starter.model().record.metrics
    assert measured["mrr"] == pytest.approx(recorded["klar"]["mrr"], abs=1e-4)
    klar, degree = (
        metrics["relations"]["disease_gene"]["tail"]["mrr"] for metrics in (measured, recorded["degree"])
    )
    assert klar >= 10 * degree


def test_the_hetionet_weights_fit_the_graph(shared_data):
    table = Explorer.open("hetionet").predict("PCOS", kind="gene")
    assert len(table) == 50 and set(table["candidate_kind"]) == {"gene"}


def test_serving_imports_no_training_library(starter):
    script = (
        "import sys; from klar_explorer import Explorer; Explorer.open().explain('Actos', 'PPARA');"
        "print({'torch_geometric', 'sentence_transformers', 'transformers', 'streamlit'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
