"""Every page where there is little to show."""

import json
from dataclasses import replace

import pytest
import toy
from apps import page, said, shown

from kg_core.builtin.source import RemoteFile
from kg_core.catalogue import SOURCES
from klar_explorer.ui import state

VIEWS = [
    ("explore", {}),
    ("explain", {"to": "G05"}),
    ("experts", {"beside": "C10"}),
    ("experts", {"tab": "The whole model"}),
    ("cases", {"case": "Build my own", "diseases": "lonely disease", "members": "G05"}),
    ("lists", {"names": "lonely disease\nnope"}),
    ("lists", {"task": "Compare two diseases", "second": "D10"}),
    ("lists", {"task": "Describe a new disease or drug", "features": "G10"}),
    ("quality", {}),
]
every_view = pytest.mark.parametrize(("name", "parameters"), VIEWS)


@every_view
def test_a_missing_graph_is_offered(name, parameters, empty_home, monkeypatch):
    file = RemoteFile("toy/edges", "http://127.0.0.1/edges", None)
    monkeypatch.setitem(SOURCES, "toy", replace(toy.SOURCE, files=[file]))
    assert [button.label for button in page(name, graph="toy", **parameters).button] == ["Download toy"]


@every_view
def test_an_untrained_graph_says_how_to_train_it(name, parameters, empty_home):
    assert "klar train toy" in said(page(name, graph="toy", **parameters).info)


@every_view
def test_an_entity_with_no_edges_breaks_nothing_and_every_column_has_a_tooltip(name, parameters, trained):

    app = page(name, graph="toy", q="lonely disease", **parameters)
    assert not app.error and (app.dataframe or app.info)
    for frame in app.dataframe:
        config = json.loads(frame.proto.columns)
        assert all(config[column]["help"] for column in frame.value)


def test_a_filter_that_leaves_nothing_says_so_and_can_be_cleared(trained):
    app = page(graph="toy", q="D00", among="G10\nnope", max_links="1")
    assert "No candidate is left" in said(app.info) and "nope (not found)" in said(app.info)
    next(button for button in app.button if button.label == "Clear the filters").click().run()
    assert shown(app) == trained.predict("D00", kind="gene")["candidate_name"].tolist()


def test_a_long_list_rides_in_the_address_by_name(starter):
    genes = starter.predict("Marfan syndrome", top=900)["candidate_id"][500:].tolist()
    app = page()
    app.text_area(state.AMONG).set_value("\n".join(genes)).run()
    (saved,) = (
        [app.query_params[state.AMONG]]
        if isinstance(app.query_params[state.AMONG], str)
        else app.query_params[state.AMONG]
    )
    assert len(saved) < 50
    assert page(among=saved).dataframe[-1].value["rank"].tolist() == list(range(501, 551))


def test_any_kind_of_node_can_be_explored_from(starter):
    app = page(q="Arachnodactyly")
    expected = starter.predict("Arachnodactyly", relation="disease_phenotype")
    assert shown(app) == expected["candidate_name"].tolist()


def test_a_name_in_a_list_is_corrected_from_its_suggestions(starter):
    app = page("lists", names="Marfan syndrom\nCystic fibrosis")
    assert "1 of 2 names matched" in said(app.markdown)
    box = next(own for own in app.selectbox if own.label.startswith("Did"))
    box.set_value(starter.directory.resolve("Marfan syndrome")).run()
    assert app.text_area("names").value == "Marfan syndrome\nCystic fibrosis"
