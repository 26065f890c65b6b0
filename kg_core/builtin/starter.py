"""The graph that needs no download: the Human Phenotype Ontology and the Guide to PHARMACOLOGY."""

import pandas as pd

from kg_core.assembly import EDGE_COLUMNS, assemble_graph
from kg_core.builtin import hpo
from kg_core.builtin.guide import GUIDE_RELEASE, read_guide
from kg_core.builtin.source import GraphSource
from kg_core.graph import Graph, Relation, Topic
from kg_core.tables import lists_by

_HPO = "Human Phenotype Ontology, release 2025-01-16"
RELATIONS = (
    Relation("disease_gene", "is associated with", "is associated with"),
    Relation("disease_phenotype", "presents with", "is seen in"),
    Relation("drug_target", "targets", "is targeted by"),
    Relation("gene_family", "belongs to", "includes"),
    Relation("phenotype_parent", "is a kind of", "has the subtype"),
)
TOPICS = (
    Topic("association", ("disease", "gene"), ("disease_gene",)),
    Topic("target", ("drug", "gene"), ("drug_target",)),
)


def _edges(heads: pd.Series, relation: str, tails: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"head": heads, "relation": relation, "tail": tails})


def _genes(disease_genes: pd.DataFrame, target_symbols: pd.Series) -> tuple[pd.DataFrame, dict[str, str]]:
    """The gene nodes of both sources, and the node of each of the Guide's symbols."""
    hpo_genes = disease_genes.drop_duplicates("ncbi_gene_id")
    ids = "NCBIGene:" + hpo_genes["ncbi_gene_id"]
    names = hpo_genes["gene_symbol"].where(lambda symbols: symbols != "-", ids)
    guide = read_guide("genes").merge(target_symbols.drop_duplicates(), on="symbol", how="outer").fillna("")
    # Join on Entrez id, since symbols change. One id given to two symbols is a slip, and says nothing.
    sound = (guide["entrez"] != "") & ~guide["entrez"].duplicated(keep=False)
    by_entrez = ("NCBIGene:" + guide["entrez"]).where(sound)
    by_symbol = guide["symbol"].map(dict(zip(names, ids, strict=True)))
    guide["id"] = (
        by_entrez.where(by_entrez.isin(ids), by_symbol)
        .fillna(by_entrez)
        .fillna("HGNC.SYMBOL:" + guide["symbol"])
    )
    synonyms = guide.assign(synonyms=(guide["symbol"] + "|" + guide["synonyms"]).str.split("|"))
    synonyms = synonyms.explode("synonyms")
    nodes = pd.DataFrame({"id": pd.concat([ids, guide["id"]]), "name": pd.concat([names, guide["symbol"]])})
    nodes = nodes.assign(
        kind="gene", synonyms=nodes["id"].map(lists_by(synonyms["id"], synonyms["synonyms"]))
    )
    return nodes, dict(zip(guide["symbol"], guide["id"], strict=True))


def _phenotypes(used: pd.Series) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The phenotype nodes and the ontology's edges between them."""
    terms = hpo.read_terms(set(used.unique()))
    nodes = pd.DataFrame(
        [{"id": term_id, "kind": "phenotype", **vars(term)} for term_id, term in terms.items()]
    )
    children = nodes.explode("parents").dropna(subset="parents")
    return nodes, _edges(children["id"], "phenotype_parent", children["parents"])


def build() -> Graph:
    annotations, disease_genes = hpo.read_annotations(), hpo.read_disease_genes()
    diseases = hpo.merge_twins(annotations).assign(kind="disease")
    disease_of = diseases.explode("aliases").drop_duplicates("aliases").set_index("aliases")["id"]
    observed = hpo.observed_phenotypes(annotations)
    phenotypes, ontology = _phenotypes(observed["hpo_id"])

    drugs, targets, families = read_guide("drugs"), read_guide("targets"), read_guide("families")
    genes, gene_of = _genes(disease_genes, targets["symbol"])
    drugs = drugs[drugs["id"].isin(targets["drug"])]
    drugs = drugs.assign(
        id="GTOPDB:" + drugs["id"],
        kind="drug",
        synonyms=drugs["synonyms"].str.split("|"),
        note=drugs["withdrawn"],
    )
    families = families.assign(id="GTOPDB.FAMILY:" + families["id"], kind="target family")
    drug_targets = _edges("GTOPDB:" + targets["drug"], "drug_target", targets["symbol"].map(gene_of))

    edges = [
        _edges(
            disease_genes["disease_id"].map(disease_of),
            "disease_gene",
            "NCBIGene:" + disease_genes["ncbi_gene_id"],
        ),
        _edges(observed["database_id"].map(disease_of), "disease_phenotype", observed["hpo_id"]),
        _edges(families["symbol"].map(gene_of), "gene_family", families["id"]),
        drug_targets,
        ontology,
    ]
    return assemble_graph(
        "starter",
        nodes=pd.concat([diseases, genes, phenotypes, drugs, families], ignore_index=True),
        edges=pd.concat(edges, ignore_index=True),
        relations=RELATIONS,
        topics=TOPICS,
        details=drug_targets[EDGE_COLUMNS].join(targets[["action", "affinity", "pubmed"]]),
    )


SOURCE = GraphSource(
    name="starter",
    summary="Rare diseases with their genes and phenotypes, and approved drugs with their targets. "
    "No indications.",
    credit=f"{_HPO}; {GUIDE_RELEASE}.",
    terms="The HPO is free to use with credit (hpo.jax.org/license). The Guide is under the ODbL, "
    "and its contents under CC BY-SA 4.0.",
    build=build,
    example="OMIM:154700",
    origins={
        relation.code: GUIDE_RELEASE if relation.code in ("drug_target", "gene_family") else _HPO
        for relation in RELATIONS
    },
)
