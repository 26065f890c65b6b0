"""Hetionet v1.0, whole and cut down to its drugs, diseases and genes."""

from dataclasses import replace
from functools import partial

import pandas as pd

from kg_core.assembly import EDGE_COLUMNS, assemble_graph
from kg_core.builtin.guide import with_brand_names
from kg_core.builtin.ncbi_genes import GENE_INFO, read_gene_names
from kg_core.builtin.source import GraphSource, RemoteFile
from kg_core.graph import MAIN_KINDS, Graph, Relation, Topic
from kg_core.tables import lists_by, read_table

_COMMIT = "8a6cc0c5604d0e2908786e4de38af67b8e46ee4a"
NODES = RemoteFile(
    "hetionet/hetionet-v1.0-nodes.tsv",
    f"https://raw.githubusercontent.com/hetio/hetionet/{_COMMIT}/hetnet/tsv/hetionet-v1.0-nodes.tsv",
    "3ad9eb86c031df8bc7d5efefa6edc93562182eb9a6a71e5129d3f18b9d42c50e",
)
EDGES = RemoteFile(
    "hetionet/hetionet-v1.0-edges.sif.gz",
    f"https://github.com/hetio/hetionet/raw/{_COMMIT}/hetnet/tsv/hetionet-v1.0-edges.sif.gz",
    "611f0411ac666be4e0270e54bbca67407e14720bfc3099311f0f5eec25c5a947",
)
DISEASE_NAMES = RemoteFile(
    "hetionet/term-names.tsv",
    "https://raw.githubusercontent.com/dhimmel/disease-ontology/052ffcc960f5897a0575f5feff904ca84b7d2c1d"
    "/data/term-names.tsv",
    "575576639a92e629aa1cde903e4071d51dbc597e77b979979e22572b0c4cb705",
)

RELATIONS = (
    Relation("AdG", "under-expresses", "is under-expressed in"),
    Relation("AeG", "expresses", "is expressed in"),
    Relation("AuG", "over-expresses", "is over-expressed in"),
    Relation("CbG", "binds", "is bound by"),
    Relation("CcSE", "causes", "is a side effect of"),
    Relation("CdG", "downregulates", "is downregulated by"),
    Relation("CpD", "palliates", "is palliated by"),
    Relation("CrC", "resembles"),
    Relation("CtD", "treats", "is treated by"),
    Relation("CuG", "upregulates", "is upregulated by"),
    Relation("DaG", "is associated with", "is associated with"),
    Relation("DdG", "downregulates", "is downregulated in"),
    Relation("DlA", "affects", "is affected by"),
    Relation("DpS", "presents with", "is a symptom of"),
    Relation("DrD", "resembles"),
    Relation("DuG", "upregulates", "is upregulated in"),
    Relation("GcG", "evolves with"),
    Relation("GiG", "interacts with"),
    Relation("GpBP", "takes part in", "involves"),
    Relation("GpCC", "is found in", "contains"),
    Relation("GpMF", "has the function", "is a function of"),
    Relation("GpPW", "is in the pathway", "includes"),
    Relation("Gr>G", "regulates", "is regulated by"),
    Relation("PCiC", "includes", "is in the class"),
)
TOPICS = (
    Topic("association", ("disease", "gene"), ("DaG",)),
    Topic("treatment", ("disease", "drug"), ("CtD", "CpD")),
    Topic("target", ("drug", "gene"), ("CbG",)),
)
# From the methods of Himmelstein et al. 2017.
_ORIGINS = {
    "Bgee": "AdG AuG",
    "Bgee or TISSUES": "AeG",
    "BindingDB (October 2015), DrugBank 4.2 or DrugCentral": "CbG",
    "SIDER 4.1": "CcSE",
    "LINCS L1000": "CdG CuG Gr>G",
    "PharmacotherapyDB 1.0": "CpD CtD",
    "Chemical fingerprint similarity": "CrC",
    "GWAS Catalog, DISEASES, DisGeNET or DOAF": "DaG",
    "STARGEO": "DdG DuG",
    "Co-occurrence in MEDLINE": "DlA DpS DrD",
    "Evolutionary rate covariation": "GcG",
    "Human Interactome Database and other interactomes": "GiG",
    "Gene Ontology": "GpBP GpCC GpMF",
    "WikiPathways, Reactome or the Pathway Interaction Database": "GpPW",
    "DrugCentral": "PCiC",
}


def _read_nodes() -> pd.DataFrame:
    nodes = read_table(NODES.local, ["id", "name", "kind"])
    terms = read_table(DISEASE_NAMES.local, ["doid", "name", "type"])
    terms = terms[terms["type"] == "exact-synonym"]  # a related or narrower term is another disease
    synonyms = lists_by("Disease::" + terms["doid"], terms["name"])
    synonyms |= {f"Gene::{entrez}": names for entrez, names in read_gene_names().items()}
    ids = nodes["id"].tolist()
    return with_brand_names(
        nodes.assign(
            kind=nodes["kind"].str.lower().replace("compound", "drug"),
            synonyms=[synonyms.get(node, []) for node in ids],
            aliases=[[node.partition("::")[2], node.replace("Gene::", "NCBIGene:")] for node in ids],
        )
    )


def build(name: str, *, core: bool) -> Graph:
    nodes = _read_nodes()
    edges = read_table(EDGES.local, ["source", "metaedge", "target"]).set_axis(EDGE_COLUMNS, axis=1)
    if core:
        main = nodes.loc[nodes["kind"].isin(MAIN_KINDS), "id"]
        edges = edges[edges["head"].isin(main) & edges["tail"].isin(main)]
        nodes = nodes[nodes["id"].isin(pd.concat([edges["head"], edges["tail"]]).unique())]
    used = set(edges["relation"].unique())
    relations = [relation for relation in RELATIONS if relation.code in used]
    return assemble_graph(name, nodes=nodes, edges=edges, relations=relations, topics=TOPICS)


SOURCE = GraphSource(
    name="hetionet",
    summary="137 common diseases with their genes, drugs, pathways, anatomy and symptoms.",
    credit="Hetionet v1.0, Himmelstein et al. 2017; names from the Disease Ontology and NCBI Gene.",
    terms="CC0 for Hetionet's own part. Its SIDER and DrugBank parts are for non-commercial use only, "
    "and LINCS has its own terms.",
    build=partial(build, "hetionet", core=False),
    example="Disease::DOID:11612",
    files=(NODES, EDGES, DISEASE_NAMES, GENE_INFO),
    origins={
        code: f"{origin}, via Hetionet v1.0" for origin, codes in _ORIGINS.items() for code in codes.split()
    },
)
CORE_SOURCE = replace(
    SOURCE,
    name="hetionet-core",
    summary="Hetionet's drugs, diseases and genes alone, as in the KLaR paper.",
    build=partial(build, "hetionet-core", core=True),
)
