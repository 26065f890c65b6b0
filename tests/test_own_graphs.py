"""Every model, page and export works on whatever graph was imported."""

import gc

import pandas as pd
import pytest
import toy
from apps import page, said, shown
from toy import with_steps

from kg_core.graph import Graph
from klar_explorer import Explorer, preview_import
from klar_explorer.exports.formats import render_listing
from klar_explorer.file_formats import LISTING_FORMATS
from klar_explorer.training.plan import plan_training
from klar_explorer.training.trainer import train
from klar_explorer.ui import state

ROWS = toy.edge_table()
TYPED = ROWS.assign(
    head_type=ROWS["head"].str[0].map(toy.KINDS), tail_type=ROWS["tail"].str[0].map(toy.KINDS)
)
RARE = pd.DataFrame([["D00", "once", "X1", "disease", "cell"]], columns=list(TYPED))
SHAPES = {
    "no-types": ROWS,
    "one-relation": ROWS[["head", "tail"]],
    "typed": pd.concat([TYPED, RARE]),
    "tiny": TYPED.query("relation == 'associates'")[:22],
}


@pytest.mark.parametrize("name", SHAPES)
def test_it_trains_answers_and_fills_every_page(name, empty_home, tmp_path, tiny_models):
    SHAPES[name].to_csv(tmp_path / "edges.csv", index=False)
    preview_import(tmp_path / "edges.csv", name=name).save()
    assert "klar train" in said(page(graph=name).info)
    plan = plan_training(name)
    train(with_steps(plan, 3, models=(*plan.models, "complex")))
    explorer = Explorer.open(name)
    asked = {"relation": "associates"} if name == "no-types" else {"kind": "gene"} if name == "typed" else {}
    for model in ("klar", "mucos", "paths", "complex", "degree", "consensus"):
        listing = explorer.listing("D00", model=model, **asked)
        assert len(listing.table) > 3 and listing.table["score"].abs().max() < 1e4
    assert all(render_listing(listing, suffix) for suffix in LISTING_FORMATS)
    assert shown(page(graph=name, q="D00")) == listing.table["candidate_name"].tolist()
    gene = listing.table["candidate_id"][0]
    for view, parameters in [
        ("explain", {}),
        ("experts", {"beside": "D01"}),
        ("experts", {"tab": "The whole model"}),
        ("cases", {"case": "Build my own", "diseases": "D00", "members": gene}),
        ("lists", {"names": "D00"}),
        ("lists", {"task": "Compare two diseases", "first": "D00", "second": "D01"}),
        ("lists", {"task": "Describe a new disease or drug", "features": gene}),
        ("quality", {}),
    ]:
        app = page(view, graph=name, **parameters)
        assert app.dataframe and not app.error, view
    assert "popularity alone put" in said(page("graph", graph=name, step="Train").markdown)


def test_the_default_settings_learn_a_graph_of_a_few_hundred_links(empty_home, tmp_path):
    ROWS.to_csv(tmp_path / "edges.csv", index=False)
    preview_import(tmp_path / "edges.csv", name="lab").save()
    metrics = train(plan_training("lab", model="paths"))["paths"].metrics
    assert metrics["paths"]["mrr"] > 2 * metrics["degree"]["mrr"]


def test_only_a_few_graphs_stay_in_memory_however_many_are_visited(empty_home, tmp_path):
    names = [f"visited{number}" for number in range(8)]
    ROWS[["head", "tail"]][:60].to_csv(tmp_path / "edges.csv", index=False)
    for name in names:
        preview_import(tmp_path / "edges.csv", name=name).save()
        train(plan_training(name, model="paths"))
    app = page(graph="toy")  # AppTest never lets go of its first run's downloads
    for name in names:
        assert shown(app.selectbox(state.GRAPH).set_value(name).run())
    gc.collect()
    gc.collect()  # what a weak table let go of in the first
    alive = {own.name for own in gc.get_objects() if type(own) is Graph}
    assert alive & set(names) == set(names[-state.OPEN_GRAPHS :])
