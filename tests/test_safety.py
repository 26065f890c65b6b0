"""Nothing is lost when work is stopped, a disk is full, or several people work at once."""

import os
import pickle
import resource
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

import pandas as pd
import pytest
import toy
from toy import rows_of, with_steps

from kg_core import text_encoder
from kg_core.builtin.source import RemoteFile
from kg_core.catalogue import open_graph
from kg_core.downloads import download
from kg_core.locations import exclusively
from klar_explorer import Explorer, UserError, preview_import
from klar_explorer.models.checkpoints import trained_path
from klar_explorer.training.trainer import train

# Dies, as under kill -9, just before a file that it has written would take its place.
KILLED_IMPORT = """
import os, signal, sys
from klar_explorer import preview_import
os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
preview_import(sys.argv[1], name="lab").save(replace=True)
"""
KILLED_DOWNLOAD = """
import os, signal, sys
from kg_core.builtin.source import RemoteFile
from kg_core.downloads import download
file = RemoteFile("toy/edges", sys.argv[1], None)
download([file], progress=lambda *_: os.kill(os.getpid(), signal.SIGKILL))
"""


class Stopped(BaseException):
    pass


def stop_at(moment):
    calls = count()

    def stop(*_):
        if next(calls) == moment:
            raise Stopped

    return stop


def in_use():
    return {name: model.checkpoint for name, model in Explorer.open("toy").models.trained().items()}


@contextmanager
def full_disk(room):
    """No file can grow past `room` bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture
def edge_file(tmp_path):
    def write(rows, name="edges.csv"):
        pd.DataFrame([row[:3] for row in rows], columns=["head", "relation", "tail"]).to_csv(
            tmp_path / name, index=False
        )
        return tmp_path / name

    return write


@pytest.fixture
def short_plan(toy_plan, empty_home):
    return with_steps(toy_plan, 6, check=2, models=("klar", "mucos", "paths", "complex", "consensus"))


def test_a_run_that_is_stopped_again_and_again_changes_nothing_and_resumes_to_the_same_weights(
    short_plan, empty_home, monkeypatch
):
    monkeypatch.setattr(text_encoder, "_TEXTS_PER_SHARD", 64)
    unbroken = train(short_plan)
    shutil.rmtree(empty_home)
    shutil.copytree(Path(__file__).parent / "fixtures" / "format-2", empty_home / "models" / "toy")
    before, stages = in_use(), []

    def stop_once_in_each_stage(stage, done, total, note=""):
        if stage not in stages and "Evaluating" not in stage and done > total / 2:
            stages.append(stage)
            raise Stopped

    while True:
        try:
            resumed = train(short_plan, resume=True, progress=stop_once_in_each_stage)
            break
        except Stopped:
            assert in_use() == before
    assert sum("Training" in stage for stage in stages) == 3 and len(stages) >= 7
    for name, record in unbroken.items():
        assert (resumed[name].digest, resumed[name].history) == (record.digest, record.history)
    assert in_use() == {name: record.label for name, record in unbroken.items()}


def test_resuming_does_not_start_over_and_needs_the_same_options(short_plan):
    plan, steps = replace(short_plan, models=("complex",)), []
    with pytest.raises(Stopped):
        train(plan, progress=stop_at(4))
    with pytest.raises(UserError, match="other options"):
        train(replace(plan, seed=1), resume=True)
    train(
        plan,
        resume=True,
        progress=lambda stage, done, *_: steps.append(done) if "Training" in stage else None,
    )
    assert steps == [5, 6]


def test_stopping_between_any_two_renames_leaves_one_whole_set_of_models(short_plan, empty_home, monkeypatch):
    plan = replace(short_plan, models=("klar", "consensus"), seed=1)
    train(replace(plan, models=("klar", "paths", "consensus"), seed=0))
    old, rename, outcomes = in_use(), Path.replace, []
    saved = shutil.copytree(empty_home, empty_home.with_name("saved"))
    for moment in range(3):
        stop = stop_at(moment)
        with monkeypatch.context() as patch, pytest.raises(Stopped):
            patch.setattr(
                Path,
                "replace",
                lambda own, to, stop=stop: (own.suffix == ".tmp" or stop(), rename(own, to))[1],
            )
            train(plan)
        outcomes.append(in_use())
        shutil.rmtree(empty_home)
        shutil.copytree(saved, empty_home)
    train(plan)
    assert outcomes == [old, in_use(), in_use()] and in_use()["consensus"] != old["consensus"]


def test_a_second_run_or_import_on_the_same_graph_is_refused(short_plan, edge_file):
    plan, refusals = replace(short_plan, models=("complex",)), []

    def intrude(*_):
        with pytest.raises(UserError, match="being trained or imported") as refusal:
            train(replace(plan, seed=1))
        refusals.append(refusal)

    assert train(plan, progress=intrude)["complex"].digest == train(plan)["complex"].digest and refusals
    with exclusively("lab"), pytest.raises(UserError, match="being trained or imported"):
        preview_import(edge_file(rows_of(plan.graph)), name="lab").save()


def test_a_killed_import_or_a_full_disk_leaves_the_last_graph(empty_home, edge_file):
    rows = rows_of(toy.clustered_graph())
    preview_import(edge_file(rows[:100]), name="lab").save()
    larger = edge_file(rows)
    assert subprocess.call([sys.executable, "-c", KILLED_IMPORT, larger]) == -signal.SIGKILL
    preview = preview_import(larger, name="lab")
    with pytest.raises(OSError, match=r"lab\.safetensors could not be written"), full_disk(2000):
        preview.save(replace=True)
    assert len(open_graph("lab").edges) == 100
    preview.save(replace=True)
    assert len(open_graph("lab").edges) == len(rows) and [
        own.name for own in (empty_home / "graphs").iterdir()
    ] == ["lab.safetensors"]


def test_a_full_disk_leaves_the_last_checkpoint(short_plan):
    plan = replace(short_plan, models=("complex",))
    train(plan)
    before = in_use()
    with pytest.raises(OSError, match="could not be written"), full_disk(2000):
        train(replace(plan, seed=1))
    assert in_use() == before


def test_a_killed_download_or_a_full_disk_keeps_no_half_file(server, empty_home):
    file = RemoteFile("toy/edges", server.add("edges", b"x" * 2_000_000), None)
    assert subprocess.call([sys.executable, "-c", KILLED_DOWNLOAD, file.url]) == -signal.SIGKILL
    with pytest.raises(OSError), full_disk(2000):
        download([file])
    assert file.missing
    download([file])
    assert file.local.stat().st_size == 2_000_000


def test_a_pickle_is_never_loaded(empty_home, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    trained_path("toy", "klar").parent.mkdir(parents=True)
    trained_path("toy", "klar").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(UserError, match="damaged"):
        Explorer.open("toy").model("klar")
    assert not (tmp_path / "sprung").exists()


def test_a_checkpoint_is_refused_once_its_graph_has_been_reworded(empty_home, edge_file, klar):
    file = edge_file(rows_of(toy.clustered_graph()))
    klar("import", file, "--name", "lab")
    assert (
        klar("train", "lab", "--model", "paths")[0]
        == klar("predict", "lab", "D00", "--relation", "associates")[0]
        == 0
    )
    klar("import", file, "--name", "lab", "--replace", "--phrase", "eases=soothes/is soothed by")
    code, _, err = klar("predict", "lab", "D00", "--relation", "associates", "--model", "paths")
    assert code == 2 and "klar train lab" in err


def test_threads_that_share_a_fresh_explorer_get_their_own_answers(trained):
    queries = [f"D{cluster}{n}" for cluster in range(8) for n in range(2)]
    shared = Explorer.open("toy")
    with ThreadPoolExecutor(8) as pool:
        tables = list(pool.map(lambda query: shared.predict(query, kind="gene"), queries))
    for query, table in zip(queries, tables, strict=True):
        pd.testing.assert_frame_equal(table, trained.predict(query, kind="gene"))
