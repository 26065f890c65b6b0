"""MuCoS against its equations as plain loops, a hand-worked graph, and transformers' BERT."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from toy import ENDS, all_training, clustered_graph, make_graph, with_steps
from transformers import BertModel, BertTokenizer

from kg_core.batches import Batches, Schedule, steps_per_epoch
from kg_core.errors import UserError
from kg_core.graph import Part
from klar_explorer.training.fitting import expected_mucos_time, new_mucos
from klar_explorer.training.plan import plan_training
from klar_explorer.training.trainer import fit_model
from mucos_core import model as learner
from mucos_core.contexts import Contexts, Hidden
from mucos_core.sequences import Budget, Role, pair_sequences, tail_sequences
from mucos_core.settings import MucosSettings

rows = st.builds(
    lambda relation, head, tail: (
        f"{ENDS[relation][0]}{head}",
        relation,
        f"{ENDS[relation][1]}{tail}",
        Part.TRAIN,
    ),
    st.sampled_from(sorted(ENDS)),
    st.integers(0, 4),
    st.integers(0, 4),
)
graphs = st.lists(rows, min_size=1, max_size=40, unique=True).map(lambda own: make_graph(own, ids=["G9"]))
limits = st.builds(
    MucosSettings, sampled=st.booleans(), entity_context=st.integers(1, 4), relation_context=st.integers(0, 4)
)


def roomy(graph):
    return Budget(np.ones(len(graph.entities) + graph.directed_count, dtype=int), 10_000)


def top(items, density, limit, settings):
    return (
        sorted(sorted(items), key=lambda item: -density(item))[:limit] if settings.sampled else sorted(items)
    )


def entity_density(graph):
    return lambda entity: sum(entity in (head, tail) for head, _, tail in graph.edges.tolist())


def plain_entity_context(graph, entity, settings, hide=lambda relation, target: False):
    """[e, top_k(R(e)), top_k(E(e))], and the edges that it was made from."""
    edges = {(r, t) for h, r, t in graph.both_ways(graph.edges).tolist() if h == entity and not hide(r, t)}
    counts = [graph.edges[:, 1].tolist().count(r % len(graph.relations)) for r in range(graph.directed_count)]
    relations = top({r for r, _ in edges}, counts.__getitem__, settings.entity_context, settings)
    neighbours = top({t for _, t in edges}, entity_density(graph), settings.entity_context, settings)
    return [entity, *(len(graph.entities) + r for r in relations), *neighbours], edges


@given(graphs, limits)
def test_tail_sequences_are_equation_20_without_the_link_asked(graph, settings):
    asked = graph.both_ways(graph.edges)
    hidden = Hidden(np.arange(len(asked)), asked[:, 1], asked[:, 2])
    read = tail_sequences(Contexts(graph, settings), asked[:, 0], asked[:, 1], roomy(graph), hidden)
    for row, (head, relation, tail) in enumerate(asked.tolist()):
        context, edges = plain_entity_context(
            graph, head, settings, lambda *edge, own=(relation, tail): edge == own
        )
        members = graph.edges[graph.edges[:, 1] == relation % len(graph.relations)][:, ::2].ravel().tolist()
        relation_context = top(set(members), entity_density(graph), settings.relation_context, settings)
        assert read.symbols[read.rows == row].tolist() == [
            *context,
            len(graph.entities) + relation,
            *relation_context,
        ]
        neighbours = (read.rows == row) & (read.roles == Role.HEAD_NEIGHBOUR)
        for neighbour, links in zip(read.symbols[neighbours], read.links[neighbours], strict=True):
            assert set(np.flatnonzero(links)) == {r for r, target in edges if target == neighbour}


@given(graphs, limits)
def test_pair_sequences_are_equation_19_without_any_link_between_the_two(graph, settings):
    heads, _, tails = graph.edges.T
    read = pair_sequences(Contexts(graph, settings), heads, tails, roomy(graph))
    for row, pair in enumerate(zip(heads.tolist(), tails.tolist(), strict=True)):
        first, second = (
            plain_entity_context(graph, own, settings, lambda _, target, other=other: target == other)[0]
            for own, other in (pair, pair[::-1])
        )
        assert read.symbols[read.rows == row].tolist() == first + second


def test_a_hand_worked_context_takes_the_densest_and_breaks_ties_by_id():
    graph = make_graph(
        all_training(
            *(f"D0 associates G{gene}" for gene in range(4)),
            "C0 treats D0",
            "C0 binds G3",
            "G3 interacts G2",
            "G3 interacts G3",
        )
    )
    ids, contexts = graph.entities.ids, Contexts(graph, MucosSettings(entity_context=4, relation_context=2))
    assert dict(zip(ids, contexts.entity_densities, strict=True)) == {
        "C0": 2,
        "D0": 5,
        "G0": 1,
        "G1": 1,
        "G2": 2,
        "G3": 4,
    }
    read = tail_sequences(contexts, np.array([ids.index("D0")]), np.array([0]), roomy(graph))
    words = [*ids, *map(graph.phrase, range(graph.directed_count))]
    assert [words[symbol] for symbol in read.symbols] == [
        *("D0", "is associated with", "is treated by", "G3", "C0", "G2", "G0"),
        *("is associated with", "D0", "G3"),
    ]


@given(graphs, st.integers(10, 30), st.integers(0, 99))
def test_truncation_keeps_both_anchors_and_the_start_of_each_context(graph, tokens, seed):
    contexts, asked = Contexts(graph, MucosSettings(sampled=False)), graph.both_ways(graph.edges)
    costs = np.random.default_rng(seed).integers(6, size=len(roomy(graph).costs))
    whole, cut = (
        tail_sequences(contexts, asked[:, 0], asked[:, 1], Budget(costs, own)) for own in (10_000, tokens)
    )
    for row, (head, relation, _) in enumerate(asked.tolist()):
        assert cut.symbols[(cut.rows == row) & cut.anchors].tolist() == [head, len(graph.entities) + relation]
        needed, used = (costs[read.symbols[read.rows == row]].sum() for read in (whole, cut))
        assert used == needed if needed <= tokens else tokens - 10 < used <= tokens
        for second in (False, True):
            before, after = (
                read.symbols[(read.rows == row) & ((read.roles >= Role.RELATION) == second)].tolist()
                for read in (whole, cut)
            )
            assert after == before[: len(after)]


@pytest.fixture
def paper_plan(isolated, tiny_bert):
    return plan_training("toy", model="mucos", preset="paper", bert=tiny_bert)


@pytest.mark.parametrize("max_tokens", [512, 24])
def test_word_pieces_give_what_transformers_gives_for_the_spelled_out_sequence(
    paper_plan, tiny_bert, max_tokens
):
    graph, settings = paper_plan.graph, replace(paper_plan.recipe.mucos, max_tokens=max_tokens)
    model = new_mucos(replace(paper_plan, recipe=replace(paper_plan.recipe, mucos=settings))).eval()
    entities, relations, _ = graph.both_ways(graph.edges[::50]).T
    read = model.ranker().sequences(graph, entities, relations)
    outputs = model.network.bert(model.network.tokens(read))[:, 0]
    reference, tokenizer = BertModel.from_pretrained(tiny_bert), BertTokenizer.from_pretrained(tiny_bert)
    names = [*graph.entities.names, *map(graph.phrase, range(graph.directed_count))]
    for row, output in enumerate(outputs):
        first, second = (
            [
                piece
                for symbol in read.symbols[(read.rows == row) & ((read.roles >= Role.RELATION) == half)]
                for piece in tokenizer.tokenize(names[symbol])[: (max_tokens - 3) // 2]
            ]
            for half in (False, True)
        )
        ids = torch.tensor([tokenizer.convert_tokens_to_ids(["[CLS]", *first, "[SEP]", *second, "[SEP]"])])
        halves = (torch.arange(ids.shape[1]) > len(first) + 1).long()[None]
        assert ids.shape[1] <= max_tokens
        torch.testing.assert_close(output, reference(ids, token_type_ids=halves).last_hidden_state[0, 0])


def test_the_paper_preset_has_the_papers_settings_and_says_how_long_it_will_take(paper_plan):
    settings, schedule = plan_training("toy", preset="paper").recipe.mucos, paper_plan.recipe.mucos_schedule
    assert (settings.bert, settings.word_pieces, settings.max_tokens) == (
        "google-bert/bert-base-uncased",
        True,
        128,
    )
    optimiser = new_mucos(paper_plan).optimiser()
    assert isinstance(optimiser, torch.optim.AdamW)
    assert {group["lr"] for group in optimiser.param_groups} == {5e-5}
    assert len(Batches(paper_plan.graph, schedule).draw(np.random.default_rng(0))) == 16
    assert schedule.steps == 50 * steps_per_epoch(paper_plan.graph, schedule)
    assert f"{schedule.steps:,} steps should take about" in expected_mucos_time(paper_plan)


def test_the_paper_preset_learns_and_is_served_from_its_arrays_alone(paper_plan):
    quick = replace(paper_plan.recipe.mucos, learning_rate=0.01, embedding_rate=0.03, max_tokens=16)
    plan = with_steps(replace(paper_plan, recipe=replace(paper_plan.recipe, mucos=quick)), 600, check=200)
    fitted, model = fit_model("mucos", plan, {})
    assert fitted.history[-1]["loss"] < 0.9 * fitted.history[0]["loss"]
    assert model.ranker.score(plan.graph, np.array([0]), np.array([1])).isfinite().sum() == 64


def test_small_batches_keep_each_relations_share():
    graph, rng = clustered_graph(), np.random.default_rng(0)
    batches = Batches(graph, Schedule(steps=1, batch_size=3, by_quota=False))
    drawn = np.stack([batches.draw(rng) for _ in range(2000)])
    expected = np.bincount(graph.training.edges[:, 1]) / len(graph.training.edges)
    np.testing.assert_allclose(np.bincount(drawn[..., 1].ravel()) / 6000, expected, atol=0.02)


@pytest.mark.parametrize("filtered", [True, False])
def test_the_tail_loss_is_cross_entropy_over_every_entity_of_the_kind(toy_plan, filtered):
    settings = replace(
        toy_plan.recipe.mucos, filtered_loss=filtered, sibling_share=0, pair_share=0, penalty=0
    )
    model = new_mucos(replace(toy_plan, recipe=replace(toy_plan.recipe, mucos=settings))).eval()
    graph = toy_plan.graph.training
    for link in graph.both_ways(graph.edges[::30]):
        head, relation, tail = link[:, None]
        logits = model.ranker().score_with_known(graph, head, relation)[0]
        query = model.network.tail_queries(model.ranker().sequences(graph, head, relation, tail))[0]
        spared = graph.adjacency.answers(head, relation)[1] if filtered else tail
        rivals = np.setdiff1d(np.flatnonzero(logits.isfinite()), spared)
        own = model.network.tokens.answers[[*tail, *rivals]] @ query
        loss = model._tail_loss(link[None], np.random.default_rng(0))
        assert loss.item() == pytest.approx(-own.log_softmax(dim=0)[0].item(), rel=1e-4)
        assert logits[tail[0]].item() == pytest.approx(own[0].item(), abs=1e-5)


def test_training_reads_only_training_edges_and_never_a_link_that_it_predicts(toy_plan, monkeypatch):
    graph, model, rng = toy_plan.graph, new_mucos(toy_plan), np.random.default_rng(0)
    seen, pooled, losses = [], model.network._pooled, learner.softmax_losses
    monkeypatch.setattr(model.network, "_pooled", lambda read: seen.append(read) or pooled(read))
    monkeypatch.setattr(
        learner, "softmax_losses", lambda batch, *rest: seen.append(batch) or losses(batch, *rest)
    )
    model.loss(graph.training.edges, rng)
    tails, batch, pairs = seen

    def edges_in(read, role):
        """(sequence, entity, relation, neighbour)."""
        owners = read.symbols[read.roles == role]
        places, relations = np.nonzero(read.links * (read.roles == role + 2)[:, None])
        return np.column_stack(
            [read.rows[places], owners[read.rows[places]], relations, read.symbols[places]]
        )

    shown = [edges_in(tails, Role.HEAD), edges_in(pairs, Role.HEAD), edges_in(pairs, Role.TAIL)]
    assert all(len(own) and graph.training.adjacency.contains(own[:, 1:]).all() for own in shown)
    queries = batch.answer_queries
    predicted = np.column_stack([queries, batch.entities[queries], batch.relations[queries], batch.answers])
    assert not set(map(tuple, predicted)) & set(map(tuple, shown[0]))
    ends = pairs.symbols[pairs.anchors].reshape(-1, 2)
    assert not any(
        set(ends[row]) == {entity, neighbour} for row, entity, _, neighbour in np.concatenate(shown[1:])
    )


def test_a_model_that_is_no_bert_or_is_missing_is_refused(isolated, tiny_encoder, tmp_path):
    for bert, message in ((tiny_encoder, "needs a BERT"), (str(tmp_path), "--bert")):
        with pytest.raises(UserError, match=message):
            new_mucos(plan_training("toy", bert=bert))
