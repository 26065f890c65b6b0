"""Files, read back by other libraries, and the shortlist."""

import io
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import openpyxl
import pandas as pd
import pytest
from PIL import Image

from klar_explorer import UserError
from klar_explorer.exports.tables import file_stem, to_csv, to_csv_file, to_excel
from klar_explorer.ranking.shortlist import Shortlist

HOSTILE = ["=SUM(A1)", "<img src=x> **bold**", "17β, [red]x"]


@pytest.fixture
def listing(trained):
    return trained.listing("D00", kind="gene", hide="none", among=[*HOSTILE, "G10"])


def test_a_csv_keeps_formulas_as_text_and_everything_else_as_it_is():
    table = pd.DataFrame({"name": ["=1+1", "@x", "(+)-a, b", "17β"], "score": [-1.5, 0, 1, 2]})
    assert to_csv(table) == "name,score\n'=1+1,-1.5\n'@x,0.0\n\"(+)-a, b\",1.0\n17β,2.0\n"
    assert pd.read_csv(io.BytesIO(to_csv_file(table)))["name"][3] == "17β"


def test_excel_keeps_text_as_text_and_numbers_as_numbers():
    names = ["SEPT7", "MARCH1", "=1+1", "{=A1}", "007", "http://example.org", "NA"]
    table = pd.DataFrame(
        {"name": names, "rank": pd.array([*range(6), None], dtype="Int64"), "score": float("nan")}
    )
    _, *rows = openpyxl.load_workbook(io.BytesIO(to_excel(table))).active.iter_rows()
    assert [(own.value, own.data_type, own.number_format, own.hyperlink) for own, *_ in rows] == [
        (name, "s", "@", None) for name in names
    ]
    assert [[cell.value for cell in row[1:]] for row in rows] == [[own, None] for own in [*range(6), None]]


def test_a_file_is_named_for_its_graph_checkpoint_and_date():
    stem = file_stem("hetionet", "consensus-12e45678", "../Parkinson's disease", "drug")
    assert stem == f"hetionet_Parkinson-s-disease_drug_consensus-12e45678_{date.today()}"


def test_the_workbook_holds_the_tables_rows(listing, tmp_path):
    listing.save(tmp_path / "out.XLSX")
    header, *rows = openpyxl.load_workbook(tmp_path / "out.XLSX").active.values
    assert list(header) == list(listing.table)
    for name in ("rank", "candidate_name", "score"):
        assert [row[header.index(name)] for row in rows] == listing.table[name].tolist()


def test_graphml_is_a_plain_network_with_unique_ids(listing, trained, tmp_path):
    listing.save(path := tmp_path / "out.graphml")
    network = nx.read_graphml(path, force_multigraph=True)
    assert set(HOSTILE) < set(dict(network.nodes(data="name")).values())
    predicted = {tail: own["rank"] for _, tail, own in network.edges(data=True) if own["predicted"]}
    new = listing.table[~listing.ranking.known[listing.candidates]]
    assert predicted == dict(zip(new["candidate_id"], new["rank"], strict=True))
    root = ElementTree.parse(path).getroot()
    ids = [own.get("id") for own in root.iter() if own.tag.endswith(("}node", "}edge"))]
    assert len(set(ids)) == len(ids) == len(network) + network.number_of_edges()
    # Cytoscape makes one column of each name, so a name must have one type.
    columns = [(own.get("for"), own.get("attr.name")) for own in root if own.tag.endswith("}key")]
    assert len(set(columns)) == len(columns) and ("edge", "interaction") in columns


def test_the_pictures_show_names_as_text_and_predictions_in_red(listing, tmp_path):
    listing.save(tmp_path / "out.svg")
    labels = {own.text for own in ElementTree.parse(tmp_path / "out.svg").iter() if own.tag.endswith("}text")}
    assert {"=SUM(A1)", "<img src=x>", "predicted link"} < labels
    listing.save(tmp_path / "out.png")
    colours = Image.open(tmp_path / "out.png").convert("RGB").getcolors(2**24)
    assert sum(count for count, (red, green, _) in colours if red > green + 100) > 1500


def test_the_report_has_the_table_paths_and_methods(starter, klar, tmp_path):
    assert (
        klar("predict", "starter", "Marfan syndrome", "--top", 12, "--out", tmp_path / "report.html")[0] == 0
    )
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    table = starter.predict("Marfan syndrome", top=12)
    assert re.findall(r'title="(NCBIGene:\d+)"', report) == table["candidate_id"].tolist()
    assert starter.explain("Marfan syndrome", table["candidate_id"][0]).counted_paths["path"][0] in report
    assert all(
        own in report for own in ("release 2025-01-16", "release 2020.5", table["checkpoint"][0], "bench")
    )


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "html", "graphml", "svg", "png"])
def test_an_empty_listing_still_exports(trained, tmp_path, suffix):
    trained.listing("lonely disease", kind="gene", max_degree=0).save(tmp_path / f"out.{suffix}")
    assert (tmp_path / f"out.{suffix}").stat().st_size > 100


def test_the_shortlist_keeps_rows_and_notes(trained, klar):
    table = trained.predict("D10", kind="gene", top=3)
    first = table["candidate_id"][0]
    assert klar("star", "toy", "D10", first, "--note", "=order, “β” primers")[0] == 0
    Shortlist("toy").star(table)
    kept = Shortlist("toy").table()
    assert to_csv(kept[list(table)]) == to_csv(table) and kept["note"].tolist() == [
        "=order, “β” primers",
        "",
        "",
    ]
    assert klar("shortlist", "toy")[1] == to_csv(kept)
    klar("star", "toy", "D10", first, "--remove")
    assert Shortlist("toy").table()["rank"].tolist() == [2, 3]
    trained.shortlist.unstar(table)


def test_stars_given_at_once_are_all_kept(trained, empty_home):
    rows = [pd.DataFrame([{"query_id": "D", "relation": "r", "candidate_id": f"G{n}"}]) for n in range(16)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda row: Shortlist("toy").star(row), rows))
    assert len(Shortlist("toy").table()) == 16


def test_a_stored_shortlist_opens_and_a_damaged_one_is_never_overwritten(empty_home):
    shortlist = Shortlist("toy")
    shortlist.path.parent.mkdir(parents=True)
    shutil.copy(Path(__file__).parent / "fixtures" / "shortlist-1.json", shortlist.path)
    assert shortlist.notes() == {("D00", "associates", "G05"): "Order β primers"}
    table, whole = shortlist.table(), shortlist.path.read_text()
    for spoiled, message in (
        (whole[:-9], "damaged"),
        (whole.replace('version": 1', 'version": 9'), "Upgrade"),
    ):
        shortlist.path.write_text(spoiled)
        with pytest.raises(UserError, match=message):
            shortlist.star(table)
        assert shortlist.path.read_text() == spoiled
