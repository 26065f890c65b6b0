"""The database page of an entity's id."""

import re

_PAGES = {
    r"OMIM:(\d+)": "https://omim.org/entry/{}",
    r"ORPHA:(\d+)": "https://www.orpha.net/en/disease/detail/{}",
    r"DECIPHER:(\d+)": "https://www.deciphergenomics.org/syndrome/{}",
    r"(HP:\d+)": "https://hpo.jax.org/browse/term/{}",
    r"(?:NCBIGene:|Gene::|HSA:)(\d+)": "https://www.ncbi.nlm.nih.gov/gene/{}",
    r"HGNC\.SYMBOL:([\w-]+)": "https://www.genenames.org/data/gene-symbol-report/#!/symbol/{}",
    r"GTOPDB:(\d+)": "https://www.guidetopharmacology.org/GRAC/LigandDisplayForward?ligandId={}",
    r"GTOPDB\.FAMILY:(\d+)": "https://www.guidetopharmacology.org/GRAC/FamilyDisplayForward?familyId={}",
    r"Disease::(DOID:\d+)": "https://disease-ontology.org/term/{}",
    r"(?:Compound::)?(DB\d{5})": "https://go.drugbank.com/drugs/{}",
    r"([DHN]\d{5}|hsa\d{5})": "https://www.kegg.jp/entry/{}",
    r"([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})": "https://www.uniprot.org/uniprotkb/{}",
}


def database_url(entity_id: str) -> str | None:
    """None for an id that is only a name, as PharmKG's are."""
    for pattern, page in _PAGES.items():
        if match := re.fullmatch(pattern, entity_id):
            return page.format(match[1])
    return None
