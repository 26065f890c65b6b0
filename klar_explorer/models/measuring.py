"""Measures a model on the test split, for either task."""

from kg_core.errors import UserError
from kg_core.evaluation import Metrics, evaluate
from kg_core.progress import Progress
from kg_core.relation_evaluation import evaluate_relations
from klar_explorer.models.model import Model


def measure(
    model: Model, task: str, *, sample: int | None, filtered: bool, candidates: int | None, progress: Progress
) -> Metrics:
    if task not in ("tail", "relation"):
        raise UserError(f"task must be tail or relation, not {task!r}.")
    if task == "relation" and candidates is not None:
        raise UserError("A relation is ranked among all relations, so candidates does not apply.")
    graph, sample = model.graph, model.test_sample if sample is None else sample
    if task == "relation":
        metrics = evaluate_relations(
            model.relation_ranker, graph, sample=sample, filtered=filtered, progress=progress
        )
    else:
        metrics = evaluate(
            model.ranker, graph, sample=sample, filtered=filtered, candidates=candidates, progress=progress
        )
    return metrics | {"model": model.name}
