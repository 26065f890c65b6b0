import gzip

import numpy as np
import pandas as pd
import pytest

from kg_core.abbreviations import common_diseases
from kg_core.catalogue import SOURCES, open_graph
from kg_core.errors import UserError
from klar_explorer import Explorer


@pytest.mark.parametrize(
    ("name", "entities", "edges", "relations"),
    [
        ("hetionet", 47_031, 2_250_197, 24),
        ("hetionet-core", 19_930, 562_106, 13),
        ("kegg50k", 16_201, 63_080, 9),
    ],
)
def test_sizes_are_the_published_ones(shared_data, name, entities, edges, relations):
    graph = open_graph(name)
    assert (len(graph.entities), len(graph.edges), len(graph.relations)) == (entities, edges, relations)


def test_addresses_and_checksums_are_those_on_record(shared_data):
    record = pd.read_csv(shared_data / "sources.tsv", sep="\t", na_filter=False)
    record = record[record["file"] != "hetionet/metaedges.tsv"]  # a summary, which is not needed
    files = {(file.path, file.url, file.sha256 or "") for source in SOURCES.values() for file in source.files}
    assert set(record.iloc[:, :3].itertuples(index=False, name=None)) <= files


def test_pharmkg_kinds_agree_with_an_independent_table(shared_data):
    entities = open_graph("pharmkg").entities
    table = pd.read_csv(shared_data / "pharmkg/entity-types.tsv", sep="\t", na_filter=False, index_col="name")
    reference = table["type"].replace("chemical", "drug")
    ours = pd.Series(entities.kinds, index=entities.ids).loc[lambda kinds: kinds != "unknown"]
    assert len(ours) > 7000
    assert (ours == reference[ours.index]).mean() > 0.999


def test_dtinet_stores_symmetric_links_once_and_offers_no_disease_genes(shared_data):
    explorer = Explorer.open("dtinet")
    graph = explorer.graph
    assert np.bincount(graph.edges[:, 1])[graph.relation_index["drug-drug"]] == 10_036 / 2
    assert graph.entities.of_kind("gene").sum() == 1493
    with pytest.raises(UserError, match="does not offer"):
        explorer.predict("NAFLD", kind="gene", model="degree")


@pytest.mark.parametrize("name", ["hetionet", "hetionet-core", "pharmkg", "dtinet", "kegg50k"])
def test_each_worked_example_has_evidence(shared_data, name):
    ranking = Explorer.open(name).rank(SOURCES[name].example, kind="gene", model="degree")
    assert ranking.evidence.level == "some"


def test_recommended_graphs_do_cover_their_diseases(shared_data):
    claims = {
        disease.names[0]: disease.covered_by for disease in common_diseases().values() if disease.covered_by
    }
    explorers = {name: Explorer.open(name) for name in set(claims.values())}
    for disease, name in claims.items():
        assert explorers[name].rank(disease, kind="gene", model="degree").known.sum() >= 5, disease


@pytest.fixture
def kegg_files(empty_home):
    """The files as the download leaves them, in the KEGG API's tab-delimited form."""
    gene = ["9606", "1", "ABC1", "-", "OLD1|OLD2", *"---", "a made-up gene", *"------"]
    files = {
        "kegg50k/train.txt.gz": "D00001\tDRUG_TARGET_GENE\tHSA:1\nhsa00001\tPATHWAY_GENE\tHSA:1\n",
        "kegg50k/valid.txt.gz": "H00001\tDISEASE_GENE\tHSA:1\n",
        "kegg50k/test.txt.gz": "N00001\tNETWORK_GENE\tHSA:2\n",
        "kegg50k/drug.tsv": "dr:D00001\tMadeupol (JP18/USP/INN); Fictor (TN)\n",
        "kegg50k/disease.tsv": "H00001\tInvented fever (IF); Pretend ague\n",
        "kegg50k/pathway.tsv": "hsa00001\tMock signaling - Homo sapiens (human)\n",
        "kegg50k/network.tsv": "N00001\tA-B cascade\n",
        "hetionet/Homo_sapiens.gene_info.gz": "#Format\n" + "\t".join(gene) + "\n",
    }
    for name, text in files.items():
        path = empty_home / "downloads" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return empty_home / "downloads" / "kegg50k"


def test_kegg_names_come_from_its_lists(kegg_files):
    entities = open_graph("kegg50k").entities
    assert entities.names == [
        "Madeupol",
        "Invented fever (IF)",
        "ABC1",
        "HSA:2",
        "A-B cascade",
        "Mock signaling",
    ]
    assert entities.kinds == ["drug", "disease", "gene", "gene", "network", "pathway"]
    assert entities.synonyms[:3] == [
        ["Fictor"],
        ["IF", "Invented fever", "Pretend ague"],
        ["OLD1", "OLD2", "a made-up gene"],
    ]


@pytest.mark.parametrize("text", [b"H00001,DISEASE_GENE,HSA:1\n", b"1\tH00001\tDISEASE_GENE\tHSA:1\n", b""])
def test_a_changed_file_is_read_again_and_a_bad_one_is_named(kegg_files, text):
    open_graph("kegg50k")
    (kegg_files / "valid.txt.gz").write_bytes(gzip.compress(text))
    with pytest.raises(UserError, match=r"valid\.txt\.gz cannot be read"):
        open_graph("kegg50k")
