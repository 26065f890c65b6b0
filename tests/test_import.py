"""Importing: the layouts, files as people save them, the health report and the limits."""

import gzip
import io
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import toy
from hypothesis import assume, given
from hypothesis import strategies as st
from toy import rows_of

from kg_core.catalogue import open_graph
from kg_core.graph import Part, Relation
from kg_core.importing import layout
from kg_core.importing.exporting import export_graph
from klar_explorer import Explorer, UserError, preview_import

GENES = ["NA", "NAN", "007", "Café-1", "A, the gene", '5\' "UTR"', *(f"g{n}" for n in range(6))]
LINKS = [(f"d{n % 5}", "treats" if n % 3 else "binds", GENES[n % 12]) for n in range(40)]
CLEAN = pd.DataFrame(LINKS, columns=["head", "relation", "tail"])


def text_of(frame=CLEAN, **options):
    return frame.to_csv(**{"index": False} | options)


def workbook(frame, **options):
    frame.to_excel(file := io.BytesIO(), index=False, engine="openpyxl", **options)
    return file.getvalue()


@pytest.fixture
def imported(tmp_path):
    def run(data, file="edges.csv", **options):
        def written(content, name):
            content = text_of(content) if isinstance(content, pd.DataFrame) else content
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
            return tmp_path / name

        tables = {
            role: written(options.pop(role), f"{role}.csv")
            for role in ("nodes", "valid", "test")
            if role in options
        }
        return preview_import(written(data, file), **{"name": "lab"} | tables | options)

    return run


def links_of(graph):
    return {row[:3] for row in rows_of(graph)}


def finding(preview, start):
    (own,) = preview.health[preview.health["finding"].str.startswith(start)].to_dict("records")
    return own["count"], own["instances"]


AS_SAVED = {
    "semicolons.csv": text_of(sep=";"),
    "bom-crlf.csv": text_of(lineterminator="\r\n").encode("utf-8-sig"),
    "old-mac.csv": text_of(lineterminator="\r"),
    "latin.csv": text_of(sep=";").encode("cp1252"),
    "unicode.txt": text_of(sep="\t").encode("utf-16"),
    "decomposed.csv": text_of().replace("é", "e\u0301"),
    "blank-rows.csv": text_of().replace("\n", "\n\n,,\n"),
    "title.csv": "Our screen, 2024\nby the lab,,\n\n" + text_of(),
    "title-no-header.csv": "Our screen\n\n" + text_of(header=False),
    "shouting.csv": text_of(CLEAN.set_axis([" HEAD", "Relation ", "TAIL"], axis=1)),
    "reordered.csv": text_of(CLEAN.assign(weight=0.5)[["weight", "tail", "head", "relation"]], index=True),
    "padded.csv": text_of(CLEAN.map(" {}\xa0".format)),
    "typed-by-hand.csv": text_of().replace("treats", "Treats.", 2).replace("A, the", "A,\xa0the"),
    "headless.tsv": text_of(sep="\t", header=False),
    "unquoted.tsv": "\n".join("\t".join(row) for row in LINKS),
    "joined.csv": text_of(CLEAN[:9]) + text_of(CLEAN[9:]),
    "packed.tsv.gz": gzip.compress(text_of(sep="\t").encode()),
    "book.xlsx": workbook(CLEAN, startrow=2, startcol=1),
    "table.parquet": CLEAN.astype("category").to_parquet(),
}


@pytest.mark.parametrize("file", AS_SAVED)
def test_a_file_as_people_save_it_gives_the_same_graph(imported, file):
    graph = imported(AS_SAVED[file], file).graph
    assert links_of(graph) == set(LINKS) and graph.fingerprint == imported(CLEAN).graph.fingerprint


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (text_of() + "d1,binds\n", "row 42: it has no tail"),
        (text_of() + "\nd1,,g1\n", "row 43: it has no relation"),
        (text_of() + "d1,binds,A, the gene\n", "row 42: it has 4 cells, not 3"),
        ('head,relation,tail\nd1,binds,"open\n' + text_of(header=False), "row 2: a quotation mark"),
        (text_of() + f"d1,binds,{'x' * 3000}\n", "row 42: its tail has more than 2,000"),
        (text_of(CLEAN.assign(split="later")), "row 2: its split is 'later'"),
        (text_of(CLEAN.set_axis(["Subst", "Wirkung", "Ziel"], axis=1)), r"row 1 \(Subst.*header or a link"),
        (text_of(CLEAN[["head", "tail"]].assign(weight=range(40)), header=False), "which column is which"),
        (text_of(CLEAN[["head", "tail", "relation"]], header=False), "which column is which"),
        (text_of(CLEAN[:10]), "only 10 distinct links"),
        (
            text_of(CLEAN.set_axis(["drug", "relation", "target"], axis=1).assign(source="x")),
            "which column is which",
        ),
        ("head,relation,tail\n", "no usable rows"),
        ("", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "is not text"),
    ],
    ids=lambda own: own if isinstance(own, str) and "\n" not in own else "",
)
def test_what_is_unclear_is_refused_with_its_row(imported, data, message):
    with pytest.raises(UserError, match=message):
        imported(data)


def test_a_cut_off_file_is_refused(imported):
    for file in ("packed.tsv.gz", "book.xlsx", "table.parquet"):
        with pytest.raises(UserError, match=f"{file} cannot be read"):
            imported(AS_SAVED[file][:-30], file)


def test_columns_can_be_mapped_and_bad_rows_skipped_but_never_silently(imported):
    foreign = text_of(CLEAN.set_axis(["Subst", "Wirkung", "Ziel"], axis=1)) + "d1,binds,\n"
    preview = imported(foreign, columns={"head": "subst", "relation": 2, "tail": "Ziel"}, skip_bad_rows=True)
    assert links_of(preview.graph) == set(LINKS)
    assert finding(preview, "Bad rows") == (1, "row 42: it has no tail")
    assert finding(preview, "Rows read") == (40, "head is Subst, relation is Wirkung, tail is Ziel")
    pairs = imported(
        CLEAN[["head", "tail"]].set_axis(["Drug", "Gene symbol"], axis=1), fixed={"relation": "binds"}
    )
    assert pairs.kinds[["kind", "nodes"]].to_numpy().tolist() == [["drug", 5], ["gene", 12]]
    assert pairs.relations["question"].tolist() == ["drug targets"]


def test_primekg_ids_are_unique_only_within_a_type_and_each_edge_is_kept_once(imported):
    rows = [
        ("indication", n % 5, "drug", f"drug {n % 5}", n % 7, "disease", f"ill {n % 7}") for n in range(14)
    ]
    rows += [("contraindication", n, "drug", f"drug {n}", 9, "disease", "ill 9") for n in range(5)]
    rows += [
        ("protein_protein", n, "gene/protein", f"G{n}", n + 1, "gene/protein", f"G{n + 1}") for n in range(9)
    ]
    rows += [(row[0], *row[4:], *row[1:4]) for row in rows]
    columns = ["relation", "x_id", "x_type", "x_name", "y_id", "y_type", "y_name"]
    preview = imported(
        pd.DataFrame(rows, columns=columns).assign(display_relation="x", x_index=0, x_source="NCBI")
    )
    assert len(preview.graph.edges) == 28 and finding(preview, "Rows that repeat")[0] == 28
    assert ("drug::1", "indication", "disease::1") in links_of(preview.graph)
    assert preview.relations[["relation", "backward", "question", "sample"]].to_numpy().tolist() == [
        ["contraindication", "is a contraindication of", "", "drug 0 is contraindicated in ill 9."],
        ["indication", "is an indication of", "treatments", "drug 0 is indicated for ill 0."],
        ["protein_protein", "", "", "G0 interacts with G1."],
    ]


def test_kgx_with_its_node_table_and_papers(imported):
    edges = pd.DataFrame(
        {"id": "e", "subject": f"CHEBI:{n % 4}", "predicate": "biolink:treats", "object": f"MONDO:{n % 7:03}"}
        | {
            "relation": "RO:1",
            "publications": f"PMID:{n}|doi:10.1/77",
            "primary_knowledge_source": "infores:x",
        }
        for n in range(28)
    )
    nodes = [[f"CHEBI:{n}", "biolink:NamedThing|biolink:SmallMolecule", f"c{n}", "a; b|c"] for n in range(4)]
    nodes += [[f"MONDO:{n:03}", "biolink:Disease", f"m{n}", ""] for n in range(6)]
    preview = imported(edges, nodes=pd.DataFrame(nodes, columns=["id", "category", "name", "synonym"]))
    entities = preview.graph.entities
    assert (entities.names[1], entities.kinds[1], entities.synonyms[1]) == ("c1", "drug", ["a; b", "c"])
    assert preview.graph.details(1, 0, entities.find("MONDO:001")) == {"pubmed": "1", "origin": "infores:x"}
    assert finding(preview, "Nodes that the node table lacks") == (1, "MONDO:006")
    with pytest.raises(UserError, match=r"nodes\.csv, row 3: the id 'CHEBI:0' stands above"):
        imported(edges, nodes="id,name\nCHEBI:0,one\nCHEBI:0,other\n")


@pytest.mark.parametrize(
    ("code", "header"), [("CtD", "source\tmetaedge\ttarget\n"), ("Hetionet::CtD::Compound:Disease", "")]
)
def test_hetionet_and_drkg_carry_types_in_their_ids(imported, code, header):
    preview = imported(
        header + "".join(f"Compound::DB{n % 4}\t{code}\tDisease::D:{n % 7}\n" for n in range(28)), "e.sif"
    )
    assert preview.graph.entities.kind_names == ["disease", "drug"]
    assert preview.relations[["question", "sample"]].to_numpy().tolist() == [
        ["treatments", "DB0 treats D:0."]
    ]


def test_hetionets_own_files_import_to_the_built_in_graphs_edges(shared_data):
    files = shared_data / "hetionet"
    ours = preview_import(
        files / "hetionet-v1.0-edges.sif.gz", nodes=files / "hetionet-v1.0-nodes.tsv", name="h"
    ).graph
    theirs = open_graph("hetionet")
    assert (ours.entities.names, ours.entities.kinds) == (
        [own.strip() for own in theirs.entities.names],
        theirs.entities.kinds,
    )
    assert ours.relations == theirs.relations and np.array_equal(ours.edges, theirs.edges)


def test_sheets_and_columns_that_are_left_out_are_named(imported):
    with pd.ExcelWriter(file := io.BytesIO(), engine="openpyxl") as book:
        for title, table in {"a": CLEAN[:9], "Notes": pd.DataFrame({"x": [1]}), "b": CLEAN[9:]}.items():
            table.to_excel(book, sheet_name=title, index=False)
    preview = imported(file.getvalue(), "book.xlsx")
    assert links_of(preview.graph) == set(LINKS) and finding(preview, "Other sheets") == (1, "Notes")
    health = imported(CLEAN.rename(columns={"relation": "Art"})).health
    assert health.query("check")["instances"].tolist() == ["Art"]


def test_the_report_counts_what_may_be_wrong(imported):
    extra = [
        LINKS[0],
        ("g1", "binds", "g1"),
        ("d1", "binds", "G 1"),
        ("d1", "Binds", "7-Sep"),
        ("d1", "binds", "1-Mar"),
    ]
    preview = imported(
        pd.DataFrame(LINKS + extra, columns=list(CLEAN)), phrases={"binds": ("sticks to", None)}
    )
    assert finding(preview, "Rows that repeat") == (1, "NA sticks to d0.")
    assert finding(preview, "Self-loops") == (1, "g1")
    assert finding(preview, "Names that differ") == (1, "G 1 / g1")
    assert finding(preview, "Relations spelled") == (1, "Binds as binds")
    assert finding(preview, "Names that look like gene") == (2, "1-Mar; 7-Sep")
    assert preview.relations["sample"][0] == "1-Mar sticks to d1."


def test_an_inverse_is_merged_and_no_pair_straddles_the_split(imported):
    inverse = [(tail, "treated_by", head) for head, code, tail in LINKS if code == "treats"]
    partly_mirrored = [(tail, "binds", head) for head, _, tail in LINKS[::4]]
    preview = imported(pd.DataFrame(LINKS + inverse + partly_mirrored, columns=list(CLEAN)))
    assert finding(preview, "Links of treated_by, the inverse of treats")[0] == len(inverse)
    assert links_of(preview.graph) == {*LINKS, *partly_mirrored}
    sides = {(frozenset((head, tail)), part) for head, _, tail, part in rows_of(preview.graph)}
    assert len(sides) == len({pair for pair, _ in sides}) and {part for _, part in sides} == {0, 1, 2}


def test_ready_splits_are_kept_but_for_links_that_training_has(imported):
    preview = imported(CLEAN[:30], valid=CLEAN[30:35], test=CLEAN[[*[True] * 2, *[False] * 33, *[True] * 5]])
    assert {row[:3]: row[3] for row in rows_of(preview.graph)} == dict(
        zip(LINKS, [0] * 30 + [1] * 5 + [2] * 5, strict=True)
    )
    assert finding(preview, "Held-out links")[0] == 2
    also_trained = pd.concat([CLEAN[:35], CLEAN[35:].assign(relation="nears")])
    graph = imported(also_trained, test=CLEAN[35:]).graph
    assert {row[:3] for row in rows_of(graph) if row[3] == Part.TEST} == set(LINKS[35:]) and len(
        graph.part(Part.VALID)
    )


def test_extending_keeps_the_base_and_joins_by_id_name_and_phrase(imported, starter):
    lab = (
        "head,relation,tail\nMarfan syndrome,associated_with,LOX\nNCBIGene:5468,is targeted by,my compound\n"
    )
    lab += "FBN1,disease_gene,OMIM:219700\nActos,rescues,Marfan syndrome\n"
    preview, base = imported(lab, extend="starter"), starter.graph
    old, new = set(rows_of(base)), set(rows_of(preview.graph))
    assert {row[3] for row in new - old} == {Part.TRAIN}  # too few to hold any out
    assert old < new and {row[:3] for row in new - old} == {
        ("OMIM:154700", "disease_gene", "NCBIGene:4015"),
        ("my compound", "drug_target", "NCBIGene:5468"),
        ("OMIM:219700", "disease_gene", "NCBIGene:2200"),
        ("GTOPDB:2694", "rescues", "OMIM:154700"),
    }
    assert finding(preview, "Nodes that are new") == (1, "my compound (drug)")
    assert "Actos as pioglitazone" in finding(preview, "Nodes matched by a synonym")[1]
    assert preview.graph.topics == tuple(
        type(own)(own.theme, tuple(own.kinds), tuple(own.relations)) for own in base.topics
    )
    assert len(preview.graph.edge_details) == sum(any(own.values()) for own in base.edge_details.values())
    with pytest.raises(UserError, match=r"row 2: 'NAFLD' could be OMIM:613282.*Give its id"):
        imported("head,relation,tail\nNAFLD,disease_gene,LOX\n", extend="starter")


@pytest.mark.parametrize(
    ("code", "forward", "backward"),
    [
        ("UPREGULATES", "upregulates", "is upregulated by"),
        ("expresses", "expresses", "is expressed by"),
        ("biolink:interacts_with", "interacts with", None),
        ("synthesis", "is linked by “synthesis” to", "is linked by “synthesis” from"),
    ],
)
def test_default_phrases(imported, code, forward, backward):
    assert imported(CLEAN.assign(relation=code)).graph.relations == (Relation(code, forward, backward),)


def test_storing_never_replaces_unless_asked(imported, empty_home, klar, tmp_path):
    first, second = imported(CLEAN), imported(CLEAN[:30])
    assert not (empty_home / "graphs").exists()
    first.save()
    for other in (second, second.named("LAB")):
        with pytest.raises(UserError, match="already have a graph called lab"):
            other.save()
    assert rows_of(open_graph("lab")) == rows_of(first.graph)
    code, out, _ = klar("import", tmp_path / "edges.csv", "--name", "lab", "--dry-run")
    assert code == 0 and "30 links" in out and len(open_graph("lab").edges) == 40
    assert klar("import", tmp_path / "edges.csv", "--name", "lab")[0] == 2
    assert (
        klar(
            "import",
            tmp_path / "edges.csv",
            "--name",
            "lab",
            "--replace",
            "--phrase",
            "binds=grips/is gripped by",
        )[0]
        == 0
    )
    assert Explorer.open("lab").graph.phrase(0) == "grips" and " lab " in klar("graphs")[1]


@pytest.mark.parametrize(
    "name", ["../out", "{beside}/out", "a/b", "..", ".hidden", "a\\b", "a\n", "", "x" * 61, "Starter"]
)
def test_a_name_cannot_reach_outside_the_home_or_hide_a_built_in_graph(imported, empty_home, name):
    name = name.format(beside=empty_home.parent)
    for attempt in (
        lambda: imported(CLEAN, name=name),
        imported(CLEAN).named(name).save,
        lambda: Explorer.open(name),
    ):
        with pytest.raises(UserError):
            attempt()
    assert [path.name for path in empty_home.parent.rglob("*") if path.is_file()] == ["edges.csv"]


def test_limits_are_refused_by_name(imported, monkeypatch):
    with pytest.raises(UserError, match="301 relations"):
        imported(pd.DataFrame({"head": "a", "relation": range(301), "tail": "b"}))
    with pytest.raises(UserError, match="more than 300 times its size"):
        imported(gzip.compress(b" " * 80_000_000, 9), "bomb.gz")
    for limits, file, message in [
        ({"megabytes": 0}, "table.parquet", "larger than 0 MB"),
        *(
            ({"unpacked_megabytes": 0}, own, "unpacks to more than 0 MB")
            for own in ("packed.tsv.gz", "book.xlsx")
        ),
        *(
            ({"rows": 39}, own, "more than 39 rows")
            for own in ("packed.tsv.gz", "book.xlsx", "table.parquet")
        ),
    ]:
        with monkeypatch.context() as patch, pytest.raises(UserError, match=message):
            patch.setattr(layout, "LIMITS", layout.LIMITS._replace(**limits))
            imported(AS_SAVED[file], file)


def test_a_stored_graph_of_each_format_opens_and_a_spoiled_one_is_refused(empty_home, klar):
    (empty_home / "graphs").mkdir(parents=True)
    path = shutil.copy(
        Path(__file__).parent / "fixtures" / "graph-1.safetensors", empty_home / "graphs/old.safetensors"
    )
    assert links_of(open_graph("old")) == set(LINKS) and open_graph("old").fingerprint.startswith(
        "30151d94931a"
    )
    whole = path.read_bytes()
    newer = whole.replace(b'format_version\\": 1', b'format_version\\": 9')
    for spoiled, message in ((whole[:-5], "cut off"), (whole[:-1] + b"!", "damaged"), (newer, "Upgrade")):
        path.write_bytes(spoiled)
        with pytest.raises(UserError, match=message):
            Explorer.open("old")
        assert klar("graphs")[0] == 0 and path.read_bytes() == spoiled


WORDS = st.text(
    st.characters(categories=["L", "N", "P", "S"], exclude_characters="|"), min_size=1, max_size=6
)


@st.composite
def tables(draw):
    ids = draw(st.lists(WORDS, min_size=8, max_size=12, unique=True))
    codes = draw(
        st.lists(WORDS | st.sampled_from(["treats", "interacts"]), min_size=1, max_size=3, unique=True)
    )
    node = st.sampled_from(ids)
    rows = draw(
        st.lists(st.tuples(node, st.sampled_from(codes), node), min_size=40, max_size=80, unique=True)
    )
    rows += [row[::-1] for row in rows if row[1] == codes[0]] * draw(st.booleans())
    kind = st.sampled_from(["Drug", "disease", "gene", "cell type"])
    nodes = [(own, draw(WORDS), draw(kind), f"{draw(WORDS)}|{draw(WORDS)}") for own in ids]
    edges = pd.DataFrame(rows, columns=["head", "relation", "tail"]).assign(
        pmid=lambda own: own["head"].str.len()
    )
    return edges, pd.DataFrame(nodes, columns=["id", "name", "type", "synonyms"])


def graph_from(edges, nodes, folder):
    for name, table in (("e", edges), ("n", nodes)):
        table.to_csv(folder / f"{name}.csv", index=False, encoding="utf-8-sig")
    try:
        return preview_import(folder / "e.csv", nodes=folder / "n.csv", name="any").graph
    except UserError as error:
        assume("distinct links" not in str(error) and "stands above" not in str(error))
        raise


def whole(graph):
    listed = [list(vars(own).values()) for own in graph.topics]
    topics = sorted((theme, tuple(kinds), sorted(codes)) for theme, kinds, codes in listed)
    columns = [
        getattr(graph.entities, own) for own in ("ids", "names", "kinds", "synonyms", "aliases", "notes")
    ]
    return columns, tuple(graph.relations), topics, sorted(rows_of(graph)), graph.edge_details


def through_export(graph, folder):
    edges, nodes, relations = export_graph(graph, folder)
    return preview_import(edges, nodes=nodes, relations=relations, name="again").graph


@given(tables(), st.integers(0, 99))
def test_row_order_changes_nothing_and_a_graph_survives_export(tmp_path_factory, given_tables, seed):
    graph = graph_from(*given_tables, tmp_path_factory.mktemp("plain"))
    shuffled = [own.sample(frac=1, random_state=seed) for own in given_tables]
    assert whole(graph_from(*shuffled, tmp_path_factory.mktemp("shuffled"))) == whole(graph)
    again = through_export(graph, tmp_path_factory.mktemp("exported"))
    assert whole(again) == whole(graph) and again.fingerprint == graph.fingerprint


def test_built_in_graphs_survive_export_too(tmp_path, starter):
    assert whole(through_export(toy.clustered_graph(), tmp_path)) == whole(toy.clustered_graph())
    assert whole(through_export(starter.graph, tmp_path))[:4] == whole(starter.graph)[:4]
    with pytest.raises(UserError, match="there already"):
        export_graph(starter.graph, tmp_path)
