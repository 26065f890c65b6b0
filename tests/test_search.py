import pytest
from toy import all_training, make_graph

from kg_core.errors import UserError
from klar_explorer import Explorer
from klar_explorer.asking.lookup import Directory


def name_of(explorer, text):
    return explorer.graph.entities.names[explorer.directory.resolve(text)]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("PCOS", "Polycystic ovary syndrome 1"),
        ("t2dm", "Diabetes mellitus, noninsulin-dependent"),
        ("ACTOS", "pioglitazone"),
        ("  marfan's  SYNDROME ", "Marfan syndrome"),
        ("omim:154700", "Marfan syndrome"),
        ("17beta-estradiol", "17β-estradiol"),
    ],
)
def test_exact_matches_in_starter(starter, typed, name):
    assert name_of(starter, typed) == name


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("pioglitazne", "pioglitazone"),
        ("marfan sindrome", "Marfan syndrome"),
        ("cystic fib", "Cystic fibrosis"),
    ],
)
def test_a_typo_is_offered_but_never_assumed(starter, typed, name):
    assert starter.search(typed).iloc[0][["name", "exact"]].tolist() == [name, False]
    with pytest.raises(UserError, match=f"(?s)is not in starter.*{name}"):
        starter.directory.resolve(typed)


def test_an_abbreviation_of_two_entries_lists_both(starter):
    with pytest.raises(UserError, match=r"(?s)several things.*OMIM:613282.*OMIM:613387"):
        starter.predict("NAFLD", kind="gene")


def test_starter_has_only_near_matches_for_mll(starter):
    matches = starter.search("MLL")
    assert len(matches) and not matches["exact"].any()


@pytest.mark.parametrize("typed", ["", "   ", "(((", "\\", "x" * 10_000])
def test_nonsense_is_refused(starter, typed):
    assert not starter.search(typed)["exact"].any()
    with pytest.raises(UserError):
        starter.directory.resolve(typed)


def test_which_matches_are_ambiguous():
    graph = make_graph(
        all_training("D1 associates G1", "D1 associates G2", "C1 binds G3", "C2 binds G3"),
        names={"D1": "coronary artery disease", "G1": "CAD", "G2": "ABC1", "C1": "(+)-mol", "C2": "(-)-mol"},
        synonyms={"G2": ["OLD"], "G3": ["ABC1", "OLD"]},
    )
    directory = Directory("toy", graph.entities)

    def meanings(text):
        return [graph.entities.ids[entity] for entity in directory.index.exact(text)]

    assert meanings("abc1") == ["G2"]  # a symbol, over another gene's former symbol
    assert meanings("OLD") == ["G2", "G3"]
    assert meanings("CAD") == ["D1", "G1"]
    assert meanings("(+)-MOL") == ["C1"]
    assert meanings("mol") == ["C1", "C2"]


@pytest.mark.parametrize(
    ("graph", "typed", "name"),
    [
        ("hetionet", "PCOS", "polycystic ovary syndrome"),
        ("hetionet", "T2DM", "type 2 diabetes mellitus"),
        ("hetionet", "Actos", "Pioglitazone"),
        ("hetionet", "mll", "KMT2A"),
        ("hetionet", "DOID:14330", "Parkinson's disease"),
        ("pharmkg", "NAFLD", "non alcoholic fatty liver disease"),
        ("pharmkg", "Pioglitazone", "pioglitazone"),
    ],
)
def test_exact_matches_in_the_public_graphs(shared_data, graph, typed, name):
    assert name_of(Explorer.open(graph), typed) == name


def test_a_disease_outranks_its_namesake_side_effect(shared_data):
    table = Explorer.open("hetionet").predict("asthma", kind="drug", model="degree")
    assert table["query_id"][0] == "Disease::DOID:2841"


@pytest.mark.parametrize(
    ("graph", "typed", "message"),
    [
        ("hetionet", "NAFLD", "not in hetionet. It is in starter, pharmkg"),
        ("pharmkg", "PCOS", "not in pharmkg. It is in starter, hetionet"),
        ("pharmkg", "T2DM", r"(?s)not in pharmkg.*\n  diabetes mellitus \(disease"),
    ],
)
def test_an_absent_entity_is_placed_in_other_graphs(shared_data, graph, typed, message):
    with pytest.raises(UserError, match=message):
        Explorer.open(graph).directory.resolve(typed)
