"""Evaluation and one query's top 50, beside PyKEEN, with the very same ComplEx weights on kegg50k."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch

from benchmarks.peers.results import Result, median_seconds
from kg_core.builtin.kegg50k import SPLIT
from kg_core.complex import ComplexRanker
from klar_explorer import Explorer
from klar_explorer.training.plan import plan_training
from klar_explorer.training.trainer import train

_RELATION, _QUERIES = "DISEASE_GENE", 200
_EVALUATION_BATCHES = (64, 256, 1024)  # PyKEEN is given the fastest


def race(device: torch.device) -> Iterator[Result]:
    from pykeen.evaluation import RankBasedEvaluator
    from pykeen.predict import predict_target

    from benchmarks.peers.pykeen_models import complex_model, read_splits

    plan = plan_training("kegg50k", model="complex", device=str(device))
    train(
        replace(
            plan,
            recipe=replace(plan.recipe, complex_schedule=replace(plan.recipe.complex_schedule, steps=100)),
        )
    )
    explorer = Explorer.open("kegg50k", device=str(device))
    ranker = explorer.model("complex").ranker
    assert isinstance(ranker, ComplexRanker)
    training, validation, test = splits = read_splits([file.local for file in SPLIT.values()])
    peer = complex_model(training, dimensions=plan.recipe.complex.width // 2).to(device)
    _copy_weights(ranker, peer)
    found = {}

    def evaluate_ours(_: object) -> None:
        found["ours"] = explorer.evaluate(model="complex")["mrr"]

    def evaluate_peer(batch_size: int) -> None:
        known = [training.mapped_triples, validation.mapped_triples]
        results = RankBasedEvaluator().evaluate(
            peer, test.mapped_triples, batch_size=batch_size, additional_filter_triples=known, use_tqdm=False
        )
        found["peer"] = results.get_metric("both.realistic.mrr")

    ours = median_seconds(evaluate_ours, range(6), device)
    theirs = min(median_seconds(evaluate_peer, [size] * 2, device) for size in _EVALUATION_BATCHES)
    yield Result(
        "Filtered evaluation", ours, theirs, "s", 20, f"MRR {found['ours']:.3f} and {found['peer']:.3f}"
    )

    entities = explorer.graph.entities
    diseases = np.random.default_rng(0).choice(np.flatnonzero(entities.of_kind("disease")), _QUERIES)
    queries = [entities.ids[row] for row in diseases]

    def top_of_peer(disease: str) -> Any:
        predictions = predict_target(peer, head=disease, relation=_RELATION, triples_factory=training)
        return predictions.filter_triples(*splits).df.head(50)

    theirs = median_seconds(top_of_peer, queries, device)
    for label, explained in (
        ("Top 50, named and filtered", False),
        ("The same with paths and all columns", True),
    ):
        top = partial(explorer.predict, relation=_RELATION, model="complex", explained=explained)
        shared = [
            len(set(top(own)["candidate_id"]) & set(top_of_peer(own)["tail_label"])) for own in queries[:20]
        ]
        ours = median_seconds(top, queries, device)
        yield Result(label, 1000 * ours, 1000 * theirs, "ms", 5, f"{np.mean(shared):.0f} of 50 shared")


def _copy_weights(ranker: ComplexRanker, peer: Any) -> None:
    """PyKEEN puts each relation beside its inverse, and each real part beside its imaginary one."""
    relations = torch.stack(ranker.relations.chunk(2), dim=1).flatten(0, 1)
    tables = (*peer.entity_representations, *peer.relation_representations)
    for table, vectors in zip(tables, (ranker.answers.vectors, relations), strict=True):
        (weight,) = table.parameters()
        weight.data.copy_(torch.stack(vectors.chunk(2, dim=1), dim=2).flatten(1))
