from dataclasses import replace

import pytest
import toy
from apps import page, said, shown
from servers import free_port

from kg_core.archive import read_archive
from kg_core.builtin.source import RemoteFile
from kg_core.catalogue import SOURCES
from klar_explorer.models.checkpoints import save_checkpoint, trained_path
from klar_explorer.training.trainer import train
from klar_explorer.ui import state


def question(app):
    return next(radio for radio in app.radio if radio.label == "Question")


def test_it_opens_on_a_worked_example_with_the_apis_rows(starter):
    app = page()
    table = starter.predict(starter.source.example)
    assert shown(app) == table["candidate_name"].tolist()
    assert f"Why {table['candidate_name'][0]}?" in said(app.subheader)
    assert not app.warning and not app.error
    assert "running on the CPU" in said(app.caption)
    assert "ranking by popularity" in said(app.markdown)


def test_only_questions_that_the_graph_can_answer_are_offered(starter):
    app = page(q="Marfan syndrome")
    assert question(app).options == ["Which genes may be associated with it?"]
    app.text_input(state.SEARCH).set_value("PPARG").run()
    assert question(app).options == [
        "Which diseases may be associated with it?",
        "Which drugs may target it?",
    ]
    question(app).set_value("Which drugs may target it?").run()
    assert shown(app) == starter.predict("PPARG", kind="drug")["candidate_name"].tolist()


def test_hide_and_top_change_the_table(starter):
    app = page(q="actos", known="true")
    assert "PPARG" not in shown(app)
    assert "PPARG" in app.dataframe[-1].value["candidate_name"].tolist()
    app.radio(state.HIDE).set_value("none")
    app.number_input(state.TOP).set_value(500).run()
    assert shown(app) == starter.predict("actos", hide="none", top=500)["candidate_name"].tolist()


def test_the_order_and_the_model_change_the_table(starter):
    app = page(q="actos")
    assert {"percentile", "enrichment", "degree_rank", "best_path"} < set(app.dataframe[0].value)
    assert "not a hit rate at the bench" in said(app.markdown)
    app.radio(state.ORDER).set_value("specific").run()
    assert shown(app) == starter.predict("actos", order="specific")["candidate_name"].tolist()
    for model, order in [
        ("paths", "specific"),
        ("mucos", "specific"),
        ("klar", "specific"),
        ("degree", "score"),
    ]:
        assert not app.selectbox(state.MODEL).set_value(model).run().exception
        assert shown(app) == starter.predict("actos", model=model, order=order)["candidate_name"].tolist()
    assert "popularity alone" in said(app.warning)


def test_the_second_opinion_shows_the_context_and_relates_any_pair(trained):
    app = page(graph="toy", q="D00", ask="Which drugs may treat it?")
    assert {"agreement", "klar_rank", "mucos_rank", "paths_rank"} < set(app.dataframe[0].value)
    drug = shown(app)[0]
    app, explanation = page("explain", graph="toy", q="D00", to=drug), trained.explain("D00", drug)
    next(radio for radio in app.radio if radio.label == "Relation asked").set_value("eases").run()
    context, relations = (frame.value for frame in app.dataframe[-2:])
    assert (
        context["density"].to_dict() == explanation.context.query("relation == 'eases'")["density"].to_dict()
    )
    assert app.text[0].value == explanation.sequences["eases"]
    assert relations["probability"].tolist() == trained.relate("D00", drug)["probability"].tolist()
    assert "only one relation" in said(app.text_input(state.OTHER).set_value("G10").run().markdown)


def test_a_model_that_does_not_beat_popularity_is_flagged(empty_home, toy_plan):
    record = train(toy.with_steps(toy_plan, 1, models=("klar",)))["klar"]
    path = trained_path("toy", "klar")
    beaten = {"klar": record.metrics["degree"], "degree": record.metrics["degree"]}
    save_checkpoint(path, read_archive(path)[0], replace(record, metrics=beaten))
    app = page(graph="toy")
    assert "klar did no better than ranking by popularity" in said(app.warning)
    assert "a rank by KLaR alone" not in said(app.markdown)
    assert "a rank by KLaR alone" in said(app.selectbox(state.MODEL).set_value("degree").run().markdown)


def test_a_typo_gets_an_offer_and_no_ranking(starter):
    app = page(q="pioglitazne")
    assert not app.dataframe
    assert "pioglitazone" in app.pills[0].options[0]
    app.pills[0].set_value(starter.directory.resolve("pioglitazone")).run()
    assert shown(app) == starter.predict("pioglitazone")["candidate_name"].tolist()


@pytest.mark.parametrize(("typed", "graph"), [("PCOS", "hetionet"), ("NAFLD", "pharmkg")])
def test_little_evidence_leads_and_offers_a_graph_with_its_terms(typed, graph):
    app = page(q=typed)
    assert "evidence for" in said(app.warning) and "no known gene links" in said(app.warning)
    assert app.button[0].label == f"Download {graph} and open it there"
    assert SOURCES[graph].terms in said(app.caption)


def test_one_click_opens_the_query_in_the_graph_that_covers_it(shared_data):
    app = page(q="PCOS")
    app.button[0].click().run()
    assert app.selectbox(state.GRAPH).value == "hetionet"
    assert "polycystic ovary syndrome" in said(app.subheader)
    assert len(shown(app)) == 50 and "evidence for" not in said(app.warning)


def test_download_then_an_untrained_graph_says_what_to_do(server, empty_home, monkeypatch):
    file = RemoteFile("toy/edges", server.add("edges", b"edges"), None)
    monkeypatch.setitem(SOURCES, "toy", replace(toy.SOURCE, files=[file]))
    app = page(graph="toy")
    assert "No terms." in said(app.caption) and file.missing
    app.button[0].click().run()
    assert not file.missing
    assert "klar train toy" in said(app.info)


def test_with_no_network_the_app_says_so_and_keeps_working(empty_home, monkeypatch):
    file = RemoteFile("toy/edges", f"http://127.0.0.1:{free_port()}/edges", None)
    monkeypatch.setitem(SOURCES, "toy", replace(toy.SOURCE, files=[file]))
    app = page(graph="toy")
    app.button[0].click().run()
    assert "cannot be reached" in said(app.error) and "toy/edges" in said(app.error)
    app.selectbox(state.GRAPH).set_value("starter").run()
    assert len(shown(app)) == 50 and not app.error


def test_an_entity_with_no_edges(trained):
    app = page(graph="toy", q="lonely disease")
    assert "No evidence for lonely disease" in said(app.warning)
    assert "No path" in said(app.markdown)


def test_an_entity_of_another_graph_is_offered_there(trained):
    app = page(graph="toy", q="Marfan syndrome")
    assert not app.dataframe
    app.button[0].click().run()
    assert app.selectbox(state.GRAPH).value == "starter" and len(shown(app)) == 50
