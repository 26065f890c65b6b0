"""Fits the consensus on validation links, which none of its parts was trained on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from kg_core.arrays import Ints
from kg_core.device import as_index
from kg_core.enrichment import Curve, fit_curve
from kg_core.graph import Graph, Part
from kg_core.lineups import Lineups, join, line_up, validation_links
from kg_core.listwise import fit_weights, link_losses
from kg_core.path_counts import PathCounter
from kg_core.path_ranker import Formula, PathRanker, counter_for
from kg_core.progress import Progress, silent
from kg_core.ranker import Ranker
from klar_explorer.models.consensus import ConsensusRanker

_FOLDS = 3
_ON_TRIAL = "mucos"  # it gets weight only for the relations where it helps out of fold
_SHARED_LINKS = 200  # the most that one relation counts for in the shared weights


@dataclass(frozen=True, kw_only=True)
class BlendSettings:
    queries: tuple[int, int] = (1500, 600)  # for a relation of the graph's questions, and for any other
    part_stiffness: float = 25.0
    metapath_stiffness: float = 150.0


def fit_consensus(
    graph: Graph,
    members: Mapping[str, Ranker],
    paths: PathRanker,
    settings: BlendSettings,
    *,
    progress: Progress = silent,
) -> tuple[ConsensusRanker, dict[int, Curve | None]]:
    """The blend, and its enrichment from out-of-fold scores.

    Larger relations go first, and each starts from the mean weights so far, so a small one borrows strength.
    """
    graph = graph.up_to(Part.VALID)
    links = {
        relation: validation_links(
            graph,
            relation,
            queries=settings.queries[0 if graph.in_questions[relation % len(graph.relations)] else 1],
        )
        for relation in paths.formulas
    }
    blenders = [_Blender(list(members), settings, without=None)]
    if _ON_TRIAL in members:
        blenders.insert(0, _Blender(list(members), settings, without=_ON_TRIAL))
    member_weights = np.zeros((len(members), graph.directed_count), dtype=np.float32)
    counter, formulas, curves = counter_for(graph.training).on(paths.device), {}, {}
    for done, relation in enumerate(sorted(links, key=lambda own: -len(links[own])), start=1):
        formula = paths.formulas[relation]
        weights = blenders[0].shared_weights(formula)
        if len(links[relation]):
            lineups = _line_up(
                graph, counter, members, formula, links[relation], pilot=blenders[-1].shared_weights(formula)
            )
            (weights, out_of_fold), *trials = (blender.fit(lineups, formula) for blender in blenders)
            for tried, scored in trials:
                gains = link_losses(out_of_fold) - link_losses(scored)
                if tried[list(members).index(_ON_TRIAL)] > 0 and _clearly_positive(gains):
                    weights, out_of_fold = tried, scored
            curves[relation] = fit_curve(out_of_fold)
        member_weights[:, relation] = weights[: len(members)]
        formulas[relation] = replace(formula, weights=weights[len(members) :].numpy())
        progress("Blending", done, len(links))
    by_name = dict(zip(members, member_weights, strict=True))
    return ConsensusRanker(members, by_name, PathRanker(formulas, device=paths.device)), curves


class _Blender:
    """Blends one set of parts for relation after relation. The parts are the members, paths and degree."""

    def __init__(self, members: list[str], settings: BlendSettings, *, without: str | None) -> None:
        self._settings, self._members = (
            settings,
            torch.eye(len(members))[:, [name != without for name in members]],
        )
        # Until something is fitted, all but degree count equally.
        count = self._members.shape[1] + 1
        self._fitted, self._counts = [torch.tensor([*[1 / count] * count, 0])], [1]

    def shared_weights(self, formula: Formula) -> Tensor:
        """[feature]: the features are every member's score and then those of the formula."""
        return self._used(formula) @ self._parts(formula) @ self._shared()

    def fit(self, lineups: Lineups, formula: Formula) -> tuple[Tensor, Lineups]:
        used, parts, shared = self._used(formula), self._parts(formula), self._shared()
        lineups = lineups.project(used)
        weights, out_of_fold = blend(lineups, parts, shared, self._settings)
        self._fitted.append(
            fit_weights(lineups.project(parts), prior=shared, stiffness=self._settings.part_stiffness)
        )
        self._counts.append(min(len(lineups), _SHARED_LINKS))
        return used @ weights, out_of_fold

    def _shared(self) -> Tensor:
        return torch.tensor(np.average(self._fitted, axis=0, weights=self._counts)).float()

    def _used(self, formula: Formula) -> Tensor:
        """[feature, feature in use]."""
        return torch.block_diag(self._members, torch.eye(len(formula.weights)))

    def _parts(self, formula: Formula) -> Tensor:
        """[feature in use, part]."""
        paths = torch.from_numpy(formula.weights)
        return torch.block_diag(
            torch.eye(self._members.shape[1]), torch.column_stack([paths, torch.eye(len(paths))[0]])
        )


def blend(lineups: Lineups, parts: Tensor, shared: Tensor, settings: BlendSettings) -> tuple[Tensor, Lineups]:
    """The weight of each feature, and the lineups scored out of fold. `parts` is [feature, part].

    There are three choices, tried out of fold: a weight for each part, those adjusted metapath by metapath,
    or one part alone if it beats the better of these by more than a standard error.
    """

    def choices(some: Lineups) -> Tensor:
        by_part = parts @ fit_weights(some.project(parts), prior=shared, stiffness=settings.part_stiffness)
        by_metapath = fit_weights(some, prior=by_part, stiffness=settings.metapath_stiffness)
        return torch.column_stack([by_part, by_metapath, parts])

    folds = np.arange(len(lineups.rivals)) % _FOLDS
    tried = join(
        [
            lineups.select(folds == fold).project(choices(lineups.select(folds != fold)))
            for fold in np.unique(folds)
        ]
    )
    outcomes = [tried.project(column[:, None]) for column in torch.eye(tried.answers.shape[1])]
    chosen = int(link_losses(outcomes[1]).sum() < link_losses(outcomes[0]).sum())
    reciprocal = torch.stack([1 / outcome.ranks() for outcome in outcomes])
    best_part = 2 + int(reciprocal[2:].mean(dim=1).argmax())
    if _clearly_positive(reciprocal[best_part] - reciprocal[chosen]):
        chosen = best_part
    return choices(lineups)[:, chosen], outcomes[chosen]


def _clearly_positive(gains: Tensor) -> bool:
    """By more than a standard error."""
    return len(gains) > 1 and bool(gains.mean() > gains.std() / len(gains) ** 0.5)


def _line_up(
    graph: Graph,
    counter: PathCounter,
    members: Mapping[str, Ranker],
    formula: Formula,
    links: Ints,
    *,
    pilot: Tensor,
) -> Lineups:
    candidates = counter.candidates(formula.relation)

    def features(entities: Ints) -> Tensor:
        relations = np.full(len(entities), formula.relation)
        scores = [
            member.score(graph.training, entities, relations)[:, as_index(candidates, counter.device)].T
            for member in members.values()
        ]
        return torch.stack([*scores, *formula.features(counter, entities)])

    return line_up(links, graph, candidates, features, pilot)
