"""What a checkpoint records of its own quality, as tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kg_core.builtin.source import GraphSource
from kg_core.errors import UserError
from kg_core.evaluation import slices_of
from klar_core.alignment import RECALL_AT, Alignment
from klar_explorer.models.checkpoints import Record
from klar_explorer.models.model import MODEL_NAMES, Model

_FEW_TESTS = 500
_RESULT_COLUMNS = ["question", "model", "queries", "mrr", "mrr_low", "mrr_high", "hits@1", "hits@10"]


@dataclass(frozen=True)
class Quality:
    checkpoint: str
    results: pd.DataFrame  # on the test split: every trained model and popularity, by question
    enrichment: pd.DataFrame  # question, relation, standing, enrichment
    training: pd.DataFrame  # model, step, loss, validation_mrr
    similarities: pd.DataFrame  # matched, mismatched: of KLaR's two views, for a sample of entities
    retrieval: pd.DataFrame  # among, top, text_found, structure_found, chance
    settings: pd.DataFrame  # model, setting, value
    sources: pd.DataFrame  # relation, phrase, links, source
    credit: str
    terms: str

    def to_dict(self) -> dict[str, Any]:
        return {
            name: own.astype(object).where(own.notna(), None).to_dict("records")
            if isinstance(own, pd.DataFrame)
            else own
            for name, own in vars(self).items()
        }


def quality_of(model: Model, trained: Mapping[str, Model], source: GraphSource) -> Quality:
    if model.record is None:
        raise UserError("Popularity has no checkpoint. Its figures stand beside those of every other model.")
    used = {model.name: model, **model.parts}
    records = {name: own.record for name, own in used.items() if own.record}
    measured = {name: own.record.metrics[name] for name, own in (used | dict(trained)).items() if own.record}
    insight = used["klar"].insight if "klar" in used else None
    graph = model.graph
    links = np.bincount(graph.edges[:, 1], minlength=len(graph.relations)).tolist()
    return Quality(
        checkpoint=model.checkpoint,
        results=_results(measured | {"degree": model.record.metrics["degree"]}),
        enrichment=_enrichment(model),
        training=pd.DataFrame(
            [{"model": name, **check} for name, record in records.items() for check in record.history],
            columns=["model", "step", "loss", "validation_mrr"],
        ),
        similarities=pd.DataFrame(
            {name: getattr(insight.alignment, name) if insight else [] for name in ("matched", "mismatched")}
        ),
        retrieval=pd.DataFrame(
            _retrieval(insight.alignment) if insight else [],
            columns=["among", "top", "text_found", "structure_found", "chance"],
        ),
        settings=pd.DataFrame(
            [[name, *pair] for name, record in records.items() for pair in _settings(record).items()],
            columns=["model", "setting", "value"],
        ),
        sources=pd.DataFrame(
            [
                [relation.code, relation.forward, count, source.origin(relation.code)]
                for relation, count in zip(graph.relations, links, strict=True)
            ],
            columns=["relation", "phrase", "links", "source"],
        ),
        credit=source.credit,
        terms=source.terms,
    )


def verdicts(model: Model) -> list[str]:
    """In plain words, for each of the graph's questions and then for all links."""
    assert model.record is not None
    results = _results({name: model.record.metrics[name] for name in (model.name, "degree")})
    questions = [own for own in results["question"].unique() if " to " in own]
    return [
        f"{label}: {verdict_on(results[results['question'] == question], model.name)}"
        for question, label in [
            *((own, own.capitalize()) for own in questions),
            ("all", "Links of every kind"),
        ]
    ]


def verdict_on(results: pd.DataFrame, model: str) -> str:
    """From one question's rows; empty if the model or popularity has none."""
    figures = results.set_index("model")
    if not {model, "degree"} <= set(figures.index):
        return ""
    ours, popular = figures.loc[model], figures.loc["degree"]
    if ours["mrr"] <= popular["mrr"]:
        standing = "It did no better than popularity."
    elif ours["mrr_low"] > popular["mrr_high"]:
        standing = "It is clearly better than popularity."
    else:
        standing = "Its lead over popularity may be chance."
    return (
        f"{MODEL_NAMES[model]} put {ours['hits@10']:.0%} of them in its top 10; popularity alone put "
        f"{popular['hits@10']:.0%} there. {standing}"
    ) + f" With only {ours['queries']:.0f} tests, the figures are rough." * bool(ours["queries"] < _FEW_TESTS)


def _results(measured: Mapping[str, Any]) -> pd.DataFrame:
    rows = [
        [
            question,
            name,
            own["queries"],
            own["mrr"],
            *own.get("intervals", {}).get("mrr", [np.nan] * 2),  # format 1 has none
            own["hits@1"],
            own["hits@10"],
        ]
        for name, metrics in measured.items()
        for question, own in slices_of(metrics).items()
        if question not in ("tails", "heads")
    ]
    return pd.DataFrame(rows, columns=_RESULT_COLUMNS)


def _enrichment(model: Model) -> pd.DataFrame:
    graph, rows = model.graph, []
    kinds = graph.entities.kind_names
    for topic in graph.topics:
        for first, second in (topic.kinds, topic.kinds[::-1]):
            for relation in graph.directions_of(topic):
                fits = graph.training.signature[relation, kinds.index(first), kinds.index(second)]
                if fits and (curve := model.curve(relation)):
                    label = f"{graph.phrase(relation)} ({graph.code(relation)})"
                    rows += [[f"{first} to {second}", label, *point] for point in np.array(curve).T.tolist()]
    return pd.DataFrame(rows, columns=["question", "relation", "standing", "enrichment"])


def _retrieval(alignment: Alignment) -> list[list[float]]:
    count = len(alignment.matched)
    return [
        [
            count,
            top,
            (alignment.text_ranks <= top).mean(),
            (alignment.structure_ranks <= top).mean(),
            top / count,
        ]
        for top in RECALL_AT
    ]


def _settings(record: Record) -> dict[str, str]:
    facts = {
        "checkpoint": record.label,
        "preset": record.preset,
        "seed": record.seed,
        "device": record.device,
    }
    times = {f"seconds of {stage}": spent for stage, spent in record.seconds.items()}
    return {name: str(value) for name, value in (facts | record.settings | record.schedule | times).items()}
