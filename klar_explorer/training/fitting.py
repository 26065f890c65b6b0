"""How each model is fitted. None of them is given the test split."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from kg_core.archive import Arrays
from kg_core.arrays import Floats
from kg_core.batches import Schedule
from kg_core.complex import Complex
from kg_core.descriptions import fit_descriptions
from kg_core.enrichment import Curve
from kg_core.path_fitting import fit_paths
from kg_core.progress import Progress, in_words, silent
from kg_core.training import Learner, fit, seconds_per_step
from klar_core.insight import Insight
from klar_core.walks import walk_sentences
from klar_explorer.models.checkpoints import INSIGHT
from klar_explorer.models.consensus import MEMBERS
from klar_explorer.models.model import Model
from klar_explorer.training.blending import fit_consensus
from klar_explorer.training.plan import Plan

if TYPE_CHECKING:
    from klar_core.ablations import Builder
    from klar_core.model import Klar
    from mucos_core.model import Mucos


@dataclass(frozen=True)
class Fitted:
    arrays: Arrays
    settings: Any  # a dataclass
    schedule: Schedule | None = None
    history: list[dict[str, float]] = field(default_factory=list)
    curves: Mapping[int, Curve | None] | None = None  # where fitting has used the validation links
    text_seconds: float = 0.0


def embed_walks(plan: Plan, progress: Progress = silent) -> Floats:
    from kg_core.text_encoder import embed_texts  # takes seconds to import

    graph, settings = plan.graph, plan.recipe.klar
    sentences = walk_sentences(
        graph,
        np.arange(len(graph.entities)),
        count=settings.walks,
        length=settings.walk_length,
        seed=plan.seed,
    )
    texts = [" ".join(own) for own in sentences]
    return embed_texts(texts, model=settings.text_encoder, device=plan.device, progress=progress)


def _fit(learner: Learner, plan: Plan, schedule: Schedule, progress: Progress) -> list[dict[str, float]]:
    rng = np.random.default_rng(plan.seed)
    return fit(learner, plan.graph, schedule, rng=rng, progress=progress, snapshot=plan.snapshot)


def fit_klar(
    plan: Plan, text: Floats, *, build: "Builder | None" = None, progress: Progress = silent
) -> tuple["Klar", list[dict[str, float]]]:
    """KLaR, or the variant that `build` makes, with the record of its training."""
    from klar_core.model import Klar  # takes seconds to import

    torch.manual_seed(plan.seed)
    model = (build or Klar)(plan.graph, text, plan.recipe.klar).to(plan.device)
    return model, _fit(model, plan, plan.recipe.klar_schedule, progress)


def new_mucos(plan: Plan, progress: Progress = silent) -> "Mucos":
    from kg_core.text_encoder import embed_texts  # these take seconds to import
    from mucos_core.model import Mucos
    from mucos_core.pretrained import pretrained_network

    graph, settings = plan.graph, plan.recipe.mucos

    def embed_names() -> Floats:
        return embed_texts(
            graph.entities.names, model=settings.text_encoder, device=plan.device, progress=progress
        )

    torch.manual_seed(plan.seed)
    return Mucos(graph, pretrained_network(graph, settings, embed_names), settings).to(plan.device)


def expected_mucos_time(plan: Plan) -> str:
    """From a few steps on this machine. Validation comes on top."""
    schedule = plan.recipe.mucos_schedule
    seconds = schedule.steps * seconds_per_step(new_mucos(plan), plan.graph, schedule)
    return f"MuCoS's {schedule.steps:,} steps should take about {in_words(seconds)} here."


def _fit_mucos(plan: Plan, parts: Mapping[str, Model], progress: Progress) -> Fitted:
    start, schedule = time.perf_counter(), plan.recipe.mucos_schedule
    model = new_mucos(plan, progress)
    text_seconds = time.perf_counter() - start
    history = _fit(model, plan, schedule, progress)
    return Fitted(model.ranker().to_arrays(), plan.recipe.mucos, schedule, history, text_seconds=text_seconds)


def _fit_klar(plan: Plan, parts: Mapping[str, Model], progress: Progress) -> Fitted:
    start = time.perf_counter()
    text = embed_walks(plan, progress)
    text_seconds = time.perf_counter() - start
    model, history = fit_klar(plan, text, progress=progress)
    insight = Insight.measure(model, np.random.default_rng(plan.seed)).to_arrays()
    arrays = {**model.ranker().to_arrays(), **{INSIGHT + name: array for name, array in insight.items()}}
    return Fitted(arrays, plan.recipe.klar, plan.recipe.klar_schedule, history, text_seconds=text_seconds)


def _fit_complex(plan: Plan, parts: Mapping[str, Model], progress: Progress) -> Fitted:
    settings, schedule = plan.recipe.complex, plan.recipe.complex_schedule
    torch.manual_seed(plan.seed)
    model = Complex(plan.graph, settings).to(plan.device)
    history = _fit(model, plan, schedule, progress)
    return Fitted(model.ranker().to_arrays(), settings, schedule, history)


def _fit_paths(plan: Plan, parts: Mapping[str, Model], progress: Progress) -> Fitted:
    graph, settings, rng = plan.graph, plan.recipe.paths, np.random.default_rng(plan.seed)
    ranker = fit_paths(graph, settings, rng=rng, device=plan.device, progress=progress)
    described = fit_descriptions(graph, ranker, settings, rng=rng, progress=progress)
    return Fitted(replace(ranker, described=described).to_arrays(), settings)


def _fit_consensus(plan: Plan, parts: Mapping[str, Model], progress: Progress) -> Fitted:
    members, paths = (
        {name: parts[name].ranker for name in MEMBERS if name in parts},
        parts["paths"].path_ranker,
    )
    assert paths is not None
    ranker, curves = fit_consensus(plan.graph, members, paths, plan.recipe.blend, progress=progress)
    return Fitted(ranker.to_arrays(), plan.recipe.blend, curves=curves)


FITTERS: dict[str, Callable[[Plan, Mapping[str, Model], Progress], Fitted]] = {
    "klar": _fit_klar,
    "mucos": _fit_mucos,
    "complex": _fit_complex,
    "paths": _fit_paths,
    "consensus": _fit_consensus,
}
