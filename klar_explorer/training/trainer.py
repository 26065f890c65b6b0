"""A training job: fit each model, measure its weights as stored, and save them."""

import time
from collections.abc import Mapping
from dataclasses import asdict, replace

import numpy as np

from kg_core.archive import Arrays
from kg_core.degree import DegreeRanker
from kg_core.device import describe_device
from kg_core.enrichment import curves_to_arrays
from kg_core.evaluation import evaluate
from kg_core.locations import exclusively
from kg_core.memory import naming_lack_of_memory
from kg_core.progress import Progress, labelled, silent
from kg_core.relation_evaluation import evaluate_relations
from klar_explorer.models.checkpoints import Record, digest_arrays, load_checkpoint, save_checkpoint
from klar_explorer.models.consensus import MEMBERS
from klar_explorer.models.model import Model
from klar_explorer.models.store import ModelStore, build_ranker, digests_of
from klar_explorer.training.fitting import FITTERS, Fitted
from klar_explorer.training.plan import Plan
from klar_explorer.training.runs import Run


def train(plan: Plan, *, resume: bool = False, progress: Progress = silent) -> dict[str, Record]:
    """The models in use stay until every new one is done. `resume` goes on with a run that was stopped."""
    graph, records = plan.graph, {}
    with exclusively(graph.name):
        run = Run(graph.name)
        run.begin(plan, resume=resume)
        store = ModelStore(graph, plan.device, staged=run.folder)
        for number, name in enumerate(plan.models, start=1):
            if not run.checkpoint(name).is_file():
                parts = store.trained_parts() if name == "consensus" else {}
                label = f"{name} ({number} of {len(plan.models)})"
                fitting = replace(plan, snapshot=run.snapshot(name))
                save_checkpoint(
                    run.checkpoint(name), *_train_one(name, fitting, parts, labelled(progress, label))
                )
            records[name] = load_checkpoint(run.checkpoint(name), graph, name)[1]
            run.snapshot(name).unlink(missing_ok=True)
        run.finish()
    return records


@naming_lack_of_memory()
def fit_model(
    name: str, plan: Plan, parts: Mapping[str, Model], progress: Progress = silent
) -> tuple[Fitted, Model]:
    """The model as it would be served from its checkpoint. Nothing is saved."""
    fitted = FITTERS[name](plan, parts, progress)
    members = {part: parts[part] for part in MEMBERS if name == "consensus" and part in parts}
    ranker = build_ranker(name, fitted.arrays, asdict(fitted.settings), plan.graph, members, plan.device)
    return fitted, Model(name, plan.graph, ranker, parts=members, curves=dict(fitted.curves or {}))


def _train_one(
    name: str, plan: Plan, parts: Mapping[str, Model], progress: Progress
) -> tuple[Arrays, Record]:
    graph, start = plan.graph, time.perf_counter()
    fitted, model = fit_model(name, plan, parts, progress)
    trained = time.perf_counter()
    # The questions' curves are stored, so that a first query need not wait for them.
    for relation in np.flatnonzero(np.tile(graph.in_questions, 2)).tolist():
        model.curve(relation)
    arrays = {**fitted.arrays, **curves_to_arrays(model.curves)}
    metrics = {
        label: evaluate(ranker, graph, sample=model.test_sample, progress=progress)
        for label, ranker in ((name, model.ranker), ("degree", DegreeRanker()))
    }
    if name == "mucos":
        metrics["relation prediction"] = evaluate_relations(
            model.relation_ranker, graph, sample=model.test_sample, progress=progress
        )
    seconds = {
        "text": fitted.text_seconds,
        "training": trained - start - fitted.text_seconds,
        "evaluation": time.perf_counter() - trained,
    }
    return arrays, Record(
        model=name,
        graph=graph.name,
        fingerprint=graph.fingerprint,
        digest=digest_arrays(arrays),
        insight_digest=digest_arrays(arrays, insight=True),
        parts=digests_of(model.parts),
        preset=plan.preset,
        seed=plan.seed,
        settings=asdict(fitted.settings),
        schedule=asdict(fitted.schedule) if fitted.schedule else {},
        history=fitted.history,
        metrics=metrics,
        device=describe_device(plan.device),
        seconds={stage: round(spent, 1) for stage, spent in seconds.items()},
    )
