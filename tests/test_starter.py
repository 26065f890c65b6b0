from collections import Counter

import numpy as np
import pandas as pd
import pytest

from kg_core.builtin import hpo


@pytest.fixture
def linked(starter):
    def names_linked_to(text):
        graph = starter.graph
        targets = graph.adjacency.neighbours(np.array([starter.directory.resolve(text)]))[2]
        return {graph.entities.names[target] for target in targets}

    return names_linked_to


def test_twin_diseases_are_one_node_that_keeps_both_ids(starter):
    assert starter.directory.resolve("ORPHA:558") == starter.directory.resolve("OMIM:154700")
    entities = starter.graph.entities
    names = Counter((kind, name.lower()) for kind, name in zip(entities.kinds, entities.names, strict=True))
    assert [name for (kind, name), count in names.items() if count > 1 and kind in ("disease", "gene")] == []


def test_only_observed_abnormalities_are_kept():
    rows = [("P", "", "3/4"), ("P", "", "10/20"), ("P", "", ""), ("P", "", "0.5%")]
    dropped = [("P", "NOT", ""), ("I", "", ""), ("P", "", "0/11"), ("P", "", hpo.EXCLUDED), ("P", "", "0%")]
    table = pd.DataFrame(rows + dropped, columns=["aspect", "qualifier", "frequency"])
    assert list(hpo.observed_phenotypes(table).itertuples(index=False, name=None)) == rows


def test_genes_are_never_linked_to_phenotypes(starter):
    graph = starter.graph
    gene, phenotype = (graph.entities.kind_names.index(kind) for kind in ("gene", "phenotype"))
    assert not graph.signature[:, gene, phenotype].any()


def test_the_two_sources_meet_at_their_genes(starter, linked):
    assert starter.directory.resolve("GBA") == starter.directory.resolve("GBA1")
    assert starter.graph.entities.ids[starter.directory.resolve("IL6ST")] == "NCBIGene:3572"
    # The Guide gives PKD2 the Entrez id of PDCD1.
    assert "nivolumab" in linked("PDCD1") - linked("PKD2")
    assert "-" not in starter.graph.entities.names


def test_ligands_and_subunits_of_complexes_are_targets(linked):
    assert linked("etanercept") == {"TNF"}
    assert {"ITGA2B", "ITGB3"} <= linked("tirofiban")


def test_drugs_keep_their_action_affinity_and_withdrawal(starter):
    entities, resolve = starter.graph.entities, starter.directory.resolve
    targets = starter.graph.relation_index["drug_target"]
    details = starter.graph.details(resolve("PPARG"), starter.graph.reverse[targets], resolve("pioglitazone"))
    assert (details["action"], details["affinity"]) == ("full agonist", "pIC50 6.2")
    assert [entities.notes[resolve(drug)] for drug in ("rofecoxib", "pioglitazone")] == ["withdrawn", ""]


def test_no_name_holds_markup(starter):
    names = pd.Series(starter.graph.entities.names)
    assert not names.str.contains(r"</\w+>|&\w+;").any()
