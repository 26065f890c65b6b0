import numpy as np
import pytest
import torch
from scipy.stats import bootstrap, rankdata
from toy import all_training, clustered_graph, make_graph

from kg_core import ranks
from kg_core.degree import DegreeRanker
from kg_core.evaluation import evaluate, summarise
from kg_core.graph import Part


class TableRanker:
    def __init__(self, table):
        self.table = table  # [entity, directed relation, answer]

    def score(self, evidence, entities, relations):
        assert (evidence.parts == Part.TRAIN).all()
        return self.table[entities, relations]


def pykeen_metrics(graph, table):
    from pykeen.evaluation import RankBasedEvaluator
    from pykeen.models import FixedModel
    from pykeen.triples import KGInfo

    class SameScores(FixedModel):
        def score_t(self, hr_batch, **kwargs):
            return table[hr_batch[:, 0], hr_batch[:, 1]]

        def score_h(self, rt_batch, **kwargs):
            return table[rt_batch[:, 1], torch.tensor(graph.reverse).long()[rt_batch[:, 0]]]

    # PyKEEN has no undirected relations, so it is told of their mirror images.
    mirrored = graph.edges[graph.edges[:, 1] == graph.relation_index["interacts"], ::-1]
    return RankBasedEvaluator().evaluate(
        SameScores(triples_factory=KGInfo(len(graph.entities), len(graph.relations), False)),
        torch.tensor(graph.part(Part.TEST)).long(),
        additional_filter_triples=[torch.tensor(np.concatenate([graph.edges, mirrored])).long()],
        batch_size=16,
        use_tqdm=False,
    )


@pytest.mark.parametrize("levels", [3, 40, 10**6], ids=["mostly ties", "some ties", "no ties"])
def test_metrics_equal_pykeens_on_the_same_scores(levels, monkeypatch):
    graph = clustered_graph()
    size = len(graph.entities)
    monkeypatch.setattr(ranks, "_SCORES_PER_BATCH", 7 * size)
    monkeypatch.setattr(ranks, "QUERIES_PER_PASS", 1)
    table = torch.randint(levels, (size, graph.directed_count, size), generator=torch.manual_seed(0)).float()
    table[table < levels * 0.6] = -torch.inf
    ours, theirs = evaluate(TableRanker(table), graph), pykeen_metrics(graph, table)
    for name in ("mrr", "hits@1", "hits@3", "hits@5", "hits@10"):
        assert ours[name] == pytest.approx(theirs.get_metric(f"both.realistic.{name}"), abs=1e-6)
    for side in ("head", "tail"):
        total = sum(piece[side]["mrr"] * piece[side]["queries"] for piece in ours["relations"].values())
        assert total / (ours["queries"] / 2) == pytest.approx(
            theirs.get_metric(f"{side}.realistic.mrr"), abs=1e-6
        )
        assert ours[side]["mrr"] == pytest.approx(theirs.get_metric(f"{side}.realistic.mrr"), abs=1e-6)


def test_unfiltered_ranks_are_scipys():
    graph = clustered_graph()
    size, links = len(graph.entities), graph.part(Part.TEST)
    table = torch.randint(20, (size, graph.directed_count, size), generator=torch.manual_seed(0)).float()
    table[table < 9] = -torch.inf
    expected = [rankdata(-table[head, relation])[tail] for head, relation, tail in graph.both_ways(links)]
    assert ranks.link_ranks(TableRanker(table), graph, links, filtered=False).ravel().tolist() == expected


def test_the_degree_baseline_on_a_graph_worked_by_hand():
    training = all_training("C1 binds G1", "C2 binds G1", "C2 binds G2", "C3 treats D1")
    graph = make_graph([*training, ("C3", "binds", "G2", Part.TEST), ("C3", "eases", "D1", Part.TEST)])
    metrics = evaluate(DegreeRanker(), graph)
    # G2 is behind G1. C3 is behind C1 (C2 is filtered) and ties with three entities that bind nothing.
    assert metrics["relations"]["binds"]["tail"]["mrr"] == 1 / 2
    assert metrics["relations"]["binds"]["head"]["mrr"] == 1 / 3.5
    assert metrics["relations"]["treats"]["tail"]["mrr"] is None
    assert (metrics["queries"], metrics["unlinked"]["queries"]) == (4, 2)
    assert metrics["unlinked"]["mrr"] == pytest.approx((1 / 2 + 1 / 3.5) / 2)


def test_validation_is_not_filtered_by_test_links():
    training = all_training("C1 binds G1", "C2 binds G1", "C2 binds G2")
    graph = make_graph([*training, ("C3", "binds", "G2", Part.VALID), ("C3", "binds", "G1", Part.TEST)])
    assert evaluate(DegreeRanker(), graph, part=Part.VALID)["relations"]["binds"]["tail"]["mrr"] == 1 / 2


def test_the_low_degree_slice_and_the_questions_on_a_graph_worked_by_hand():
    training = all_training("C1 binds G1", "C2 binds G1", "C2 binds G2", "C3 binds G1", "C1 binds G3")
    graph = make_graph([*training, ("C3", "binds", "G2", Part.TEST), ("C4", "binds", "G1", Part.TEST)])
    metrics = evaluate(DegreeRanker(), graph)
    # The median gene has 1 link and the median drug 1.5, so G1 is the one answer that is not of low degree.
    assert metrics["low_degree"]["queries"] == 3
    assert metrics["questions"]["drug to gene"] == metrics["relations"]["binds"]["tail"]
    assert metrics["questions"]["gene to drug"] == metrics["relations"]["binds"]["head"]
    assert metrics["questions"]["disease to gene"]["mrr"] is None


def test_intervals_agree_with_scipy_and_count_an_entitys_links_as_one():
    drawn = np.random.default_rng(0).integers(1, 20, size=300).astype(float)
    expected = bootstrap([1 / drawn], np.mean, method="percentile", rng=0).confidence_interval
    alone = summarise(drawn, np.arange(300))["intervals"]["mrr"]
    assert alone == pytest.approx(list(expected), abs=0.005)
    assert summarise(drawn.repeat(9), np.arange(300).repeat(9))["intervals"]["mrr"] == pytest.approx(alone)


def test_a_few_candidates_rank_as_when_they_are_really_drawn():
    graph, rng = clustered_graph(), np.random.default_rng(0)
    size = len(graph.entities)
    table = torch.randint(6, (size, graph.directed_count, size), generator=torch.manual_seed(0)).float()
    links, expected = np.repeat(graph.part(Part.TEST), 30, axis=0), []
    known = set(map(tuple, graph.both_ways(graph.edges).tolist()))
    for entity, relation, answer in graph.both_ways(links).tolist():
        scores = table[entity, relation].numpy()
        rivals = [other for other in range(size) if (entity, relation, other) not in known]
        drawn = scores[rng.choice(rivals, 9, replace=False)]
        expected.append(1 + (drawn > scores[answer]).sum() + (drawn == scores[answer]).sum() / 2)
    found = ranks.link_ranks(TableRanker(table), graph, links, candidates=10).ravel()
    assert found.max() <= 10
    assert np.mean(1 / found) == pytest.approx(np.mean(1 / np.array(expected)), abs=0.01)
    everyone = evaluate(TableRanker(table), graph, candidates=10**6)
    assert everyone["mrr"] == evaluate(TableRanker(table), graph)["mrr"]


def test_a_sample_says_that_it_is_one_and_keeps_small_questions_whole():
    graph = clustered_graph()
    whole, sampled = (evaluate(DegreeRanker(), graph, sample=sample) for sample in (None, 15))
    assert (whole["sampled"], sampled["sampled"], sampled["queries"]) == (False, True, 30)
    assert sampled["questions"] == whole["questions"]
