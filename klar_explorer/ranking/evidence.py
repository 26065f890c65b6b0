"""How much a model had to go on for a query, and how well it did on held-out links of the same question."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from kg_core.evaluation import Metrics
from kg_core.graph import Graph
from klar_explorer.asking.questions import ENOUGH_LINKS, Question
from klar_explorer.models.model import MODEL_NAMES, Model


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}" if count else f"no {noun}s"


@dataclass(frozen=True)
class Evidence:
    level: Literal["none", "little", "some"]
    statement: str

    def __str__(self) -> str:
        return f"{self.level}: {self.statement}"


def weigh_evidence(graph: Graph, entity: int, question: Question) -> Evidence:
    """The level goes by training links, since a model has seen no others."""
    known, seen = graph.adjacency.counts[entity], graph.training.adjacency.counts[entity]
    asked = list(question.known_by)
    answers = int(known[asked].sum())
    statement = (
        f"The {graph.name} graph has {counted(answers, f'known {question.answer_noun} link')} and "
        f"{counted(int(known.sum()) - answers, 'other link')} for it"
    )
    if seen.sum() < known.sum():
        statement += f", and the model was trained on {seen.sum() or 'none'} of them"
    if not seen.any():
        return Evidence("none", statement)
    return Evidence("some" if seen[asked].any() or seen.sum() >= ENOUGH_LINKS else "little", statement)


@dataclass(frozen=True)
class TrackRecord:
    links: int
    mrr: float
    hits_at_10: float


def track_records(model: Model, entity: int, question: Question) -> tuple[TrackRecord, TrackRecord] | None:
    """The model's and popularity's, on the same test links."""
    if model.record is None or not model.record.metrics:
        return None
    metrics = model.record.metrics
    own, popularity = (
        _track_record(metrics[name], model.graph, entity, question) for name in (model.name, "degree")
    )
    return (own, popularity) if own and popularity else None


def describe_track_record(model: Model, entity: int, question: Question) -> str:
    """Empty where nothing was measured."""
    if (records := track_records(model, entity, question)) is None:
        return ""
    own, popularity = records
    return (
        f"Over all queries of this question, the model put {own.hits_at_10:.0%} of {own.links:,} hidden "
        f"known links in its top 10; ranking by popularity put {popularity.hits_at_10:.0%} there. Like the "
        "enrichment, that is recovery of known links, not a hit rate at the bench."
    )


def popularity_warning(model: Model, entity: int, question: Question) -> str:
    """Empty unless the model is known not to beat degree on this question."""
    if model.name == "degree":
        return "This ranking is popularity alone: it is the same whatever you ask about."
    records = track_records(model, entity, question)
    if records and records[0].mrr <= records[1].mrr:
        return f"On this question {model.name} did no better than ranking by popularity."
    return ""


def weak_opinions(models: Mapping[str, Model], entity: int, question: Question) -> str:
    """Says which of the models whose ranks are listed are not worth heeding on this question."""
    weak = [
        MODEL_NAMES[name] for name, model in models.items() if popularity_warning(model, entity, question)
    ]
    return f"On this question, a rank by {' or '.join(weak)} alone is no better than popularity." * bool(weak)


def _track_record(metrics: Metrics, graph: Graph, entity: int, question: Question) -> TrackRecord | None:
    """Test results pooled over the question's relations, in the direction asked."""
    slices = [
        metrics["relations"][graph.code(directed)]["tail" if directed < len(graph.relations) else "head"]
        for directed in question.relations
    ]
    # A relation may also join other kinds, so the question's own figures are better where they are recorded.
    whole = (
        question.relations == question.known_by
        and graph.in_questions[question.relations[0] % len(graph.relations)]
    )
    label = f"{graph.entities.kinds[entity]} to {question.answer_noun}"
    if whole and label in metrics.get("questions", {}):
        slices = [metrics["questions"][label]]
    slices = [piece for piece in slices if piece["queries"]]
    if not (links := sum(piece["queries"] for piece in slices)):
        return None
    mrr, hits = (
        sum(piece[name] * piece["queries"] for piece in slices) / links for name in ("mrr", "hits@10")
    )
    return TrackRecord(links, mrr, hits)
