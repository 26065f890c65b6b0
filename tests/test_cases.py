"""Case studies, hide and recover, and the jobs that run it."""

import os
import signal
import time

import toy
from toy import make_graph, rows_of

from kg_core.graph import Part
from klar_explorer import Explorer, Module
from klar_explorer.exports.tables import to_csv
from klar_explorer.jobs import recovery_job
from klar_explorer.jobs.job import Job
from klar_explorer.studies.recovery import hide_and_recover

# Reports for ever, after saying which process it is.
ENDLESS = """
import os, sys, time, pathlib
from klar_explorer.jobs.job import Job

def work(request, progress):
    while True:
        progress(str(os.getpid()), 1, 4)
        time.sleep(0.02)

Job(pathlib.Path(sys.argv[1])).run(work)
"""


def until(job, condition):
    for _ in range(1200):
        if condition(state := job.state()):
            return state
        time.sleep(0.1)
    raise AssertionError(state)


def test_a_case_has_the_ranks_of_the_explore_table(trained, klar):
    module = Module(("D00",), ("G15", "C22", "nope"), ("D10",))
    study = trained.case_study(module)
    for row in study.table.query("role == 'proposed'").itertuples():
        assert row.rank == trained.explain("D00", row.candidate_id).rank
    drawn = sorted(edge.label.partition(" of ")[0] for edge in study.picture.edges if edge.predicted)
    assert drawn == sorted(f"rank {rank}" for rank in study.table.query("role == 'proposed'")["rank"])
    assert study.table.query("role == 'absent'")["candidate_name"].tolist() == ["nope"]
    whole = study.rankings()
    assert set(whole.query("in_module")["candidate_id"]) == {"G15", "C22"}
    assert len(whole) == sum(len(trained.predict("D00", kind=kind, top=None)) for kind in ("gene", "drug"))
    options = ["--query", "D00", "--member", "G15", "--member", "C22", "--member", "nope", "--related", "D10"]
    assert klar("case", "toy", *options)[1] == to_csv(study.table)


def test_starter_shows_what_it_has_of_the_papers_modules(starter):
    pcos, nafld = (starter.case_study(name).table.query("role == 'proposed'") for name in ("pcos", "NAFLD"))
    assert set(pcos["candidate_name"]) == {"TSFM", "MCCC2"} and pcos["rank"].notna().all()
    assert nafld["query_id"].nunique() == 2
    assert nafld.query("candidate_name == 'pioglitazone'")["rank"].isna().tolist() == [True, True]


def test_what_the_page_says_of_the_public_graphs_is_true(shared_data):
    pcos = Explorer.open("hetionet").case_study("PCOS")
    assert pcos.summary == "Already in this graph: polycystic ovary syndrome downregulates TSFM."
    pharmkg = Explorer.open("pharmkg")
    nafld = pharmkg.case_study("NAFLD", model="degree")
    assert [bool(pharmkg.graph.training.links_between(*pair)) for pair in nafld.proposed] == [True] * 3


def test_recovery_cannot_see_the_hidden_links_in_any_direction_or_part(toy_plan, empty_home):
    """Whatever links the pair had, the run is that of a graph that never had any."""
    rows, plan = rows_of(toy_plan.graph), toy.with_steps(toy_plan, 2)
    extra = [("D00", "associates", "G15", Part.TRAIN), ("G15", "binds", "D00", Part.VALID)]
    extra += [("C22", "treats", "D00", Part.TEST), ("C22", "eases", "D00", Part.TRAIN)]
    plain, linked = (
        hide_and_recover(
            Explorer(make_graph(own, ids=["D99"]), toy.SOURCE),
            Module(("D00",), ("G15", "C22")),
            "consensus",
            plan=plan,
        ).set_index("candidate_id")
        for own in (rows, rows + extra)
    )
    assert to_csv(plain.drop(columns="removed")) == to_csv(linked.drop(columns="removed"))
    assert linked["removed"]["G15"] == "D00 is associated with G15. D00 is bound by G15."
    assert set(linked["status"]) == {"new"} and linked["klar_rank"].notna().all()


def test_a_job_runs_once_can_be_cancelled_and_is_seen_to_die(empty_home, tmp_path, monkeypatch):

    (tmp_path / "endless.py").write_text(ENDLESS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    job = Job.of({"n": 1})
    job.start("endless", {})
    first = until(job, lambda state: state.message.isdigit())
    job.start("endless", {})
    assert job.state() == first and first.share == 0.25
    job.cancel()
    until(job, lambda state: state.phase == "cancelled")
    job.start("endless", {})
    os.kill(int(until(job, lambda state: state.message.isdigit()).message), signal.SIGTERM)
    assert "stopped unexpectedly" in until(job, lambda state: state.phase == "failed").message


def test_a_jobs_mistake_comes_back_as_its_message(empty_home):
    request = {"graph": "nowhere", "device": "cpu"}
    (job := Job.of(request)).start(recovery_job.__name__, request)
    assert "no graph called 'nowhere'" in until(job, lambda state: state.phase != "running").message
