"""Links to outside pages: an entity's database entry, and PubMed."""

import re
from urllib.parse import urlencode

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


def pubmed_search(*names: str) -> str:
    """Papers that mention them all. Unquoted, so that PubMed adds its own synonyms."""
    words = [" ".join(re.findall(r"[\w'-]+", name)) for name in names]
    return _pubmed(" AND ".join(f"({own})" for own in words))


def pubmed_papers(ids: str) -> str:
    """From ids joined by bars; empty if there are none."""
    return ids and _pubmed(" OR ".join(f"{own}[pmid]" for own in ids.split("|")))


def _pubmed(term: str) -> str:
    return f"https://pubmed.ncbi.nlm.nih.gov/?{urlencode({'term': term})}"


def database_url(entity_id: str) -> str | None:
    """None for an id that is only a name, as PharmKG's are."""
    for pattern, page in _PAGES.items():
        if match := re.fullmatch(pattern, entity_id):
            return page.format(match[1])
    return None
