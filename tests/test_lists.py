"""Lists of names: reading, matching, ranking, comparing and describing."""

import io
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st
from toy import make_graph, rows_of

from benchmarks.described import measure
from kg_core.sheets import InputFile
from klar_explorer import Explorer, UserError
from klar_explorer.asking.name_lists import names_in_file, names_in_text
from klar_explorer.exports.tables import to_csv
from klar_explorer.models.store import HeldModels
from klar_explorer.training.plan import plan_training

NAMES = ["Marfan syndrome", "Parkinson disease, late-onset", "Sjögren-Larsson syndrome", "no such thing"]


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def table_text(separator):
    frame = pd.DataFrame({"": range(1, 5), "Disease name": NAMES, "p": 0.5})
    return frame.to_csv(sep=separator, index=False, lineterminator="\r\n")


@pytest.mark.parametrize(
    ("data", "name"),
    [
        ("\n".join(NAMES).encode(), "plain.txt"),
        ("\r\n\r\n".join(NAMES).encode("utf-8-sig"), "windows.csv"),
        (table_text(",").encode(), "commas.csv"),
        (f"My screen;;\r\n\r\n{table_text(';')}".encode("cp1252"), "european.csv"),
        (table_text("\t").encode("utf-16"), "unicode.txt"),
        (workbook([["notes"]], [["Screen 4"], [], ["#", "DISEASE"], *enumerate(NAMES)]), "book.XLSX"),
    ],
    ids=lambda own: own if isinstance(own, str) else "",
)
def test_a_file_as_people_save_it_gives_the_same_names(starter, data, name):
    assert names_in_file(InputFile.holding(data, name), starter.directory.index) == NAMES


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (b"", "empty.csv", "holds no names"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81", "picture.csv", "not text"),
        (workbook([["FBN1"]])[:-200], "cut.xlsx", "cut.xlsx cannot be read"),
        (b"x" * 20_000_001, "huge.txt", "larger than 20 MB"),
    ],
    ids=lambda own: own if isinstance(own, str) else "",
)
def test_a_bad_file_is_refused_by_name(starter, data, name, message):
    with pytest.raises(UserError, match=message):
        names_in_file(InputFile.holding(data, name), starter.directory.index)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("FBN1, TGFB2,nope", ["FBN1", "TGFB2", "nope"]),
        ("FBN1 TGFB2\nLOX; nope", ["FBN1", "TGFB2", "LOX", "nope"]),
        ("Gene symbol\nFBN1", ["FBN1"]),
        ("nope\nFBN1", ["nope", "FBN1"]),
        (
            "Parkinson disease, late-onset; Marfan syndrome",
            ["Parkinson disease, late-onset", "Marfan syndrome"],
        ),
        ("Marfan syndrome, atypical", ["Marfan syndrome, atypical"]),
    ],
)
def test_pasted_text(starter, text, names):
    assert names_in_text(text, starter.directory.index) == names


def test_each_name_says_how_it_was_matched(starter):
    given = ["cystic FIBROSIS", "OMIM:154700", "PCOS", "NAFLD", "Marfan syndrom", "FBN1", "7-Sep"]
    table = starter.match(given, kind="disease").table()
    assert table["input"].tolist() == given
    assert [own.split(":")[0] for own in table["match"]] == (
        ["name", "id", "synonym", "ambiguous", "not found", "of another kind", "a date"]
    )
    assert (table["id"] != "").tolist() == [True] * 3 + [False] * 4
    assert table["suggestions"][4].startswith("Marfan syndrome (disease")


@given(
    st.lists(
        st.sampled_from(["D00", "d00", "C10", "G01", "lonely disease", "nope", "", "=SUM(A1)"]), max_size=6
    )
)
def test_matching_a_list_agrees_with_matching_one_by_one(trained, names):
    index = trained.directory.index
    assert [[own.entity for own in found] for found in index.exact_all(names)] == list(
        map(index.exact, names)
    )


def test_a_list_gives_each_querys_rows_and_drops_no_name(trained, klar, tmp_path):
    names, steps = ["D00", "nope", "C10", "d00"], []
    table = trained.predict_list(names, kind="gene", top=5, progress=lambda *step: steps.append(step[1:3]))
    alone = trained.predict(["D00", "C10"], kind="gene", top=5)
    assert to_csv(table[:10][list(alone)]) == to_csv(alone) and steps == [(1, 2), (2, 2)]
    assert table[10:][["input", "match"]].to_numpy().tolist() == [
        ["nope", "not found"],
        ["d00", "repeats D00"],
    ]
    (file := tmp_path / "names.txt").write_text("\n".join(names))
    _, out, err = klar("batch", "toy", file, "--kind", "gene", "--top", 5)
    assert out == to_csv(table) and "Not ranked: nope" in err
    assert klar("match", "toy", file)[1] == to_csv(trained.match(names).table())


@pytest.mark.parametrize(
    ("names", "top", "message"),
    [
        (["nope"], 5, "nope .not found"),
        (["D00"] * 100_001, 5, "100,000 names"),
        (["D00", "D01"], 10**7, "Split"),
    ],
    ids=["no match", "too long", "too many rows"],
)
def test_a_list_that_cannot_be_ranked_is_refused(trained, names, top, message):
    with pytest.raises(UserError, match=message):
        trained.predict_list(names, kind="gene", top=top)


def test_two_diseases_share_known_and_predicted_genes(klar, trained):
    links = ["D1 G1", "D2 G1", "D1 G2", "D3 G2", "D3 G3", "D4 G3", "D4 G4"]
    graph = make_graph(toy.all_training(*(own.replace(" ", " associates ") for own in links)))
    # By popularity, D1's new genes are G3, G4 and D2's are G2, G3, G4.
    table = Explorer(graph, toy.SOURCE).compare("D1", "D2", top=2, model="degree")
    assert to_csv(table[["candidate_id", "shared", "first_rank", "second_rank"]]).splitlines()[1:] == [
        "G1,known for both,,",
        'G2,"known for one, predicted for the other",,1',
        "G3,predicted for both,1,2",
    ]
    assert klar("compare", "toy", "D00", "D01", "--top", 9)[1] == to_csv(trained.compare("D00", "D01", top=9))


def test_a_described_disease_scores_as_if_the_graph_had_always_held_it(trained, klar):
    described = trained.describe(["G31", "G32", "C30"], name="Mine")
    added = [("D98", "associates", "G31", 0), ("D98", "associates", "G32", 0), ("C30", "eases", "D98", 0)]
    counts = trained.graph.training.adjacency.counts.sum(axis=0)
    commonest = max(["eases", "treats"], key=lambda code: counts[trained.graph.relation_index[code]])
    graph = make_graph([*rows_of(trained.graph), *added[:2], ("C30", commonest, "D98", 0)], ids=["D99"])
    rebuilt = Explorer(graph, toy.SOURCE)
    rebuilt.models = HeldModels({"paths": replace(described.rank().model, graph=graph)})
    for kind in ("gene", "drug"):
        ours, theirs = described.predict(kind=kind, top=None), rebuilt.predict("D98", kind=kind, top=None)
        assert ours["candidate_id"].tolist() == theirs["candidate_id"].tolist()
        assert ours["score"].tolist() == pytest.approx(theirs["score"].tolist(), abs=2e-4)
        assert ours["enrichment"].isna().all()
    assert described.explain(ours["candidate_id"][0]).counted_paths["path"][0].startswith("Mine ")
    assert klar("describe", "toy", "G31", "G32", "C30", "--name", "Mine")[1] == to_csv(described.predict())


def test_a_description_says_what_it_could_not_use(starter):
    described = starter.describe(["PPARG", "nope"], kind="drug")
    with pytest.warns(UserWarning, match="nope"):
        assert described.predict()["best_path"][0].startswith("The described drug targets PPARG")
    with pytest.raises(UserError, match="not a gene"):
        starter.describe(["PPARG"], kind="gene")


def test_held_out_diseases_described_by_five_phenotypes_beat_popularity_twice_over(starter):
    ranks, popular, _ = measure(plan_training("starter"), share=0.05, diseases=25)["five phenotypes"]
    assert len(ranks) >= 15 and (1 / ranks).mean() > 2 * (1 / popular).mean()
