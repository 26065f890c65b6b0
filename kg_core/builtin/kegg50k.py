"""KEGG50k, with its official split and names from the KEGG API."""

import re
from dataclasses import replace

import pandas as pd

from kg_core.archive import replacing
from kg_core.assembly import assemble_graph
from kg_core.builtin.guide import with_brand_names
from kg_core.builtin.ncbi_genes import GENE_INFO, read_gene_names
from kg_core.builtin.official_split import read_official_split
from kg_core.builtin.source import GraphSource, RemoteFile, github_files
from kg_core.graph import Graph, Relation, Topic
from kg_core.locations import data_path
from kg_core.tables import read_table

SPLIT = github_files(
    "kegg50k",
    "samehkamaleldin/libkge/c80e82a894ddc4160cc03034206e3c1f05d32b42/data/kegg/kegg50k",
    {
        "train.txt.gz": "901103eac7f87920853b1b816e8b50b94787eb0fc4c7a47cbaf8bc565b270ce9",
        "valid.txt.gz": "e65adaab9ba31285c85bce8af2a4bf8b3000dd896c04e9cdea6028d71542c969",
        "test.txt.gz": "1480aae481a694e2681deb9df34701f9496910b2153164eac36f9506fca46e1b",
    },
)
NAMES = "kegg50k/names.tsv"
# KEGG updates these lists, so they have no checksum. Only names come from them.
LISTS = tuple(
    RemoteFile(
        f"kegg50k/{path.partition('/')[0]}.tsv", f"https://rest.kegg.jp/list/{path}", None, unless=NAMES
    )
    for path in ("drug", "disease", "pathway/hsa", "network")
)

KINDS = {"HSA:": "gene", "hsa": "pathway", "D": "drug", "H": "disease", "N": "network"}
RELATIONS = (
    Relation("DISEASE_GENE", "is associated with", "is associated with"),
    Relation("DISEASE_NETWORK", "involves", "is involved in"),
    Relation("DISEASE_PATHWAY", "involves", "is involved in"),
    Relation("DRUG_EFFICACY_DISEASE", "treats", "is treated by"),
    Relation("DRUG_TARGET_GENE", "targets", "is targeted by"),
    Relation("DRUG_TARGET_PATHWAY", "acts on", "is acted on by"),
    Relation("NETWORK_GENE", "includes", "is in"),
    Relation("NETWORK_PATHWAY", "is part of", "contains"),
    Relation("PATHWAY_GENE", "includes", "is in"),
)
TOPICS = (
    Topic("association", ("disease", "gene"), ("DISEASE_GENE",)),
    Topic("treatment", ("disease", "drug"), ("DRUG_EFFICACY_DISEASE",)),
    Topic("target", ("drug", "gene"), ("DRUG_TARGET_GENE",)),
)
# "Aspirin (JP18/USP)" names the pharmacopoeias that list it, and "(TN)" marks a trade name.
_SUFFIX = re.compile(
    r" \((?:(?:JP\d*|USP|NF|[A-Z]{1,2}AN|INN|TN|DCF|DCIT|Non-JPS)/?)+\)| - Homo sapiens \(human\)"
)


def _write_names() -> None:
    """One row per id, with its name and synonyms joined by "; " as KEGG's lists have them."""
    lists = pd.concat(read_table(file.local, ["id", "name"], names=["id", "name"]) for file in LISTS)
    # Some releases of the API put the database before an id, as in dr:D00001.
    ids, names = (
        lists["id"].str.replace(r"^\w+:", "", regex=True),
        lists["name"].str.replace(_SUFFIX, "", regex=True),
    )
    genes = [(f"HSA:{entrez}", "; ".join(names)) for entrez, names in read_gene_names().items()]
    table = pd.DataFrame([*zip(ids, names, strict=True), *genes], columns=["id", "name"])
    with replacing(data_path(NAMES)) as scratch:
        table.to_csv(scratch, sep="\t", index=False)


def build() -> Graph:
    if not data_path(NAMES).is_file():
        _write_names()
    edges = read_official_split(list(SPLIT.values()))
    ids = pd.concat([edges["head"], edges["tail"]], ignore_index=True).drop_duplicates()
    listed = read_table(data_path(NAMES), ["id", "name"]).drop_duplicates("id").set_index("id")["name"]
    names = ids.map(listed).replace("", None).fillna(ids).str.split("; ")
    nodes = pd.DataFrame(
        {
            "id": ids,
            "name": names.str[0],
            "kind": ids.str.extract(r"^(\D*)", expand=False).map(KINDS).fillna("unknown"),
            # "Amyotrophic lateral sclerosis (ALS)" is looked for by either half.
            "synonyms": [[*own, *re.split(r" \((\w+)\)$", own[0])] for own in names],
        }
    )
    return assemble_graph(
        "kegg50k", nodes=with_brand_names(nodes), edges=edges, relations=RELATIONS, topics=TOPICS
    )


SOURCE = GraphSource(
    name="kegg50k",
    summary="KEGG's drugs, diseases, genes and pathways.",
    credit="KEGG50k, Mohamed et al. 2019; names from KEGG and NCBI Gene.",
    terms="Derived from KEGG, which is not openly licensed: see kegg.jp/kegg/legal.html before any "
    "non-academic use.",
    build=build,
    example="H00056",
    files=(*SPLIT.values(), *LISTS, replace(GENE_INFO, unless=NAMES)),
)
