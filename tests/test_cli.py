import io
import json
import subprocess
import sys

import pandas as pd
import pytest

from klar_explorer.exports.tables import to_csv


def test_a_pipe_and_a_file_get_the_apis_rows(klar, trained, tmp_path):
    expected = to_csv(trained.predict(["D00", "C10"], kind="gene", top=70, hide="none"))
    arguments = ("predict", "toy", "D00", "c10", "--kind", "gene", "--top", 70, "--hide", "none")
    assert klar(*arguments)[:2] == (0, expected)
    assert klar(*arguments, "--out", tmp_path / "out.csv")[:2] == (0, "")
    assert (tmp_path / "out.csv").read_text(encoding="utf-8-sig") == expected


def test_a_terminal_gets_a_table_with_names_as_they_are(klar, trained, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "200")
    _, out, _ = klar("predict", "toy", "D00", "--kind", "gene", "--top", 100, "--hide", "none")
    assert "Which genes may be associated with it?" in out
    assert "17β, [red]x" in out and "mucos 1," in out


def test_train_then_evaluate_then_list(klar, tiny_encoder, tiny_bert, empty_home):
    def status():
        return next(line for line in klar("graphs")[1].splitlines() if " toy " in line)

    assert status().split()[1:3] == ["yes", "no"]
    code, out, _ = klar(
        "train", "toy", "--epochs", 2, "--seed", 3, "--text-encoder", tiny_encoder, "--bert", tiny_bert
    )
    metrics = json.loads(klar("evaluate", "toy", "--json")[1])
    assert code == 0 and f"consensus: test MRR {metrics['mrr']:.3f}" in out
    measures = {"mrr", "hits@1", "hits@3", "hits@5", "hits@10", "queries", "intervals"}
    assert set(metrics) > measures
    assert set(metrics["unlinked"]) == set(metrics["relations"]["binds"]["head"]) == measures
    assert f"{metrics['mrr']:.3f}" in klar("evaluate", "toy")[1]
    assert "consensus" in status()


def test_the_paper_preset_says_how_long_it_will_take_and_can_be_unsampled(klar, tiny_bert, empty_home):
    options = ("--model", "mucos", "--preset", "paper", "--unsampled", "--epochs", 1, "--bert", tiny_bert)
    code, _, err = klar("train", "toy", *options)
    assert code == 0 and "steps should take about" in err
    explanation = json.loads(klar("explain", "toy", "D00", "G05", "--model", "mucos", "--json")[1])
    assert sum(row["part"] == "relation's entity" for row in explanation["context"]) > 10


def test_relate_and_its_evaluation(klar, trained, monkeypatch):
    code, out, err = klar("relate", "toy", "C00", "D01")
    assert (code, out) == (0, to_csv(trained.relate("C00", "D01"))) and "no evidence that a link" in err
    metrics = json.loads(klar("evaluate", "toy", "--task", "relation", "--unfiltered", "--json")[1])
    assert metrics == trained.evaluate(task="relation", filtered=False) and metrics["model"] == "mucos"
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "200")
    assert "C00 treats D01." in klar("relate", "toy", "C00", "D01")[1]
    out = klar("evaluate", "toy", "--task", "relation")[1]
    assert "filtered, among all relations" in out and "types alone: all" in out


def test_evaluate_says_when_it_samples_or_restricts(klar, trained, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    out = klar("evaluate", "toy", "--model", "paths", "--sample", 9, "--candidates", 50)[1]
    assert "paths on toy: filtered, among 50 candidates, on a seeded sample of 9 of" in out


def test_predict_says_what_enrichment_is_and_when_it_is_only_popularity(klar, trained):
    _, out, err = klar("predict", "toy", "D00", "--kind", "gene", "--order", "specific")
    assert out == to_csv(trained.predict("D00", kind="gene", order="specific"))
    assert "not a hit rate at the bench" in err and "popularity" not in err
    assert "do harm" not in err and "do harm" in klar("predict", "toy", "D00", "--kind", "drug")[2]
    assert "popularity alone" in klar("predict", "toy", "D00", "--kind", "gene", "--model", "degree")[2]


def test_explain(klar, trained):
    explanation = trained.explain("D00", "G05")
    assert json.loads(klar("explain", "toy", "D00", "G05", "--json")[1]) == explanation.to_dict()
    out = klar("explain", "toy", "D00", "G05")[1]
    assert explanation.paths[0] in out and explanation.sequences["associates"] in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("predict nowhere D00", "no graph called 'nowhere'"),
        ("predict ../toy D00", "no graph called"),
        ("predict toy D00 pioglitazone --kind gene", "not in toy. It is in starter"),
        ("predict toy D00 --kind gene --device tpu", "'tpu' is not available"),
        ("predict toy D00 --kind gene --top 0", "--top"),
        ("predict toy D00 --kind gene --out no/such/folder.csv", "folder.csv"),
        ("train toy --preset fast", "no preset called 'fast'"),
        ("train toy --model degree", "nothing to train"),
        ("train toy --model klar --unsampled", "setting of mucos"),
        ("evaluate toy --task relation --model klar", "Only mucos"),
        ("evaluate toy --task head", "task must be"),
        ("relate toy G10 G10", "two different entities"),
        ("explain toy G10 G10", "two different entities"),
        ("explain toy D00 G10 --through G10", "another node"),
        ("explain toy D00 G10 --picture a.jpg", "must end in"),
        ("predict toy D00 D01 --kind gene --out two.html", "only one query"),
        ("predict toy D00 --kind gene --among missing.txt", "missing.txt"),
        ("compare toy D00 D01 --out shared.png", ".csv or .xlsx"),
        ("describe toy", "either as arguments or with --file"),
        ("describe toy nonsense", "nonsense (not found)"),
        ("case toy ALS", "PCOS and NAFLD"),
        ("case toy --query D00", "one gene or drug"),
        ("case toy PCOS --recover --model paths", "can rank none"),
        ("quality toy --model degree", "no checkpoint"),
    ],
)
def test_a_mistake_exits_with_2_and_one_message(klar, trained, arguments, message):
    code, out, err = klar(*arguments.split())
    assert (code, out) == (2, "")
    assert message in err


def test_a_real_process_gives_new_candidates_from_the_shipped_weights(starter):
    command = [sys.executable, "-m", "klar_explorer", "predict", "starter", "pioglitazone", "--kind", "gene"]
    table = pd.read_csv(io.BytesIO(subprocess.check_output(command)))
    assert table["candidate_id"].tolist() == starter.predict("Actos")["candidate_id"].tolist()
    assert len(table) == 50 and "PPARG" not in set(table["candidate_name"])


def test_little_evidence_is_said_beside_the_csv(klar, starter):
    code, out, err = klar("predict", "starter", "PCOS")
    assert code == 0 and out.startswith("rank,")
    assert "no known gene links" in err and "The hetionet graph covers it." in err
