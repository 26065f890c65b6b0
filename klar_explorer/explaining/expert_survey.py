"""How KLaR uses its experts over the whole graph, and whether it matters which ones a query gets."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy.special import entr
from torch import Tensor

from kg_core.arrays import Ints
from kg_core.evaluation import within_budget
from kg_core.graph import Graph, Part
from kg_core.metapaths import Metapath
from kg_core.ranks import link_ranks
from klar_core.experts import Routing
from klar_core.ranker import KlarRanker
from klar_explorer.models.model import Model

_QUERIES_PER_RELATION = 2000
_TRIAL_LINKS, _FEWEST_TRIAL_LINKS = 1000, 200
_EXAMPLES = 3
_LOSS_THAT_MATTERS = 0.05  # of the MRR


@dataclass(frozen=True)
class ExpertSurvey:
    checkpoint: str
    by_relation: pd.DataFrame  # a row for each directed relation and a column for each expert: mean weight
    experts: pd.DataFrame  # expert, load, serves, serves_share, examples
    gates: pd.DataFrame  # kind, entities, and the quartiles of the weight on structure
    trials: pd.DataFrame  # routing, mrr, loss, loss_low, loss_high: on validation links
    relation_information: float  # how much of the choice of expert the relation accounts for, from 0 to 1

    @property
    def effective_experts(self) -> float:
        """How many evenly used experts would spread the load as widely."""
        return float(np.exp(entr(self.experts["load"]).sum()))

    @property
    def verdict(self) -> str:
        own, swapped, drawn = self.trials.itertuples()
        matters = swapped.loss_low > 0 and swapped.loss > _LOSS_THAT_MATTERS * own.mrr
        return (
            f"Within a relation, the experts {'' if matters else 'hardly '}specialise: the validation MRR is "
            f"{own.mrr:.3f} as trained, {swapped.mrr:.3f} with the experts chosen for another entity, and "
            f"{drawn.mrr:.3f} with random ones. The relation asked accounts for "
            f"{self.relation_information:.0%} of the choice of expert, and the load is spread as if over "
            f"{self.effective_experts:.0f} of the {len(self.experts)}. An expert's number has no biological "
            "meaning."
        )

    def to_dict(self) -> dict[str, Any]:
        tables = {name: getattr(self, name).to_dict("records") for name in ("experts", "gates", "trials")}
        by_relation = {label: row.tolist() for label, row in self.by_relation.iterrows()}
        derived = {"verdict": self.verdict, "effective_experts": self.effective_experts}
        return vars(self) | tables | derived | {"by_relation": by_relation}


def survey_experts(klar: Model) -> ExpertSurvey:
    """Over a seeded sample of the (entity, relation) queries that have a training link."""
    graph, ranker, rng = klar.graph, klar.expert_ranker, np.random.default_rng(0)
    counts = graph.training.adjacency.counts
    present = np.flatnonzero(counts.any(axis=0)).tolist()
    askers = {own: rng.permutation(np.flatnonzero(counts[:, own]))[:_QUERIES_PER_RELATION] for own in present}
    entities = np.concatenate(list(askers.values()))
    rows = np.repeat(np.arange(len(present)), [len(own) for own in askers.values()])
    routing = ranker.route(entities, np.array(present)[rows])
    weights = routing.weights_by_expert.cpu().numpy()
    means = pd.DataFrame(weights, dtype=float).groupby(rows).mean()
    queries = (counts[:, present] > 0).sum(axis=0)
    joint = means.to_numpy() * (queries / queries.sum())[:, None]
    labels, load = [_label(graph, relation) for relation in present], joint.sum(axis=0)

    def serves(expert: int) -> list[Any]:
        if not load[expert]:
            return [expert, 0.0, "", 0.0, ""]
        row = joint[:, expert].argmax()
        own = np.flatnonzero((rows == row) & (weights[:, expert] > 0))
        examples = entities[own[np.argsort(-weights[own, expert])[:_EXAMPLES]]]
        names = "; ".join(graph.entities.names[entity] for entity in examples)
        return [expert, load[expert], labels[row], joint[row, expert] / load[expert], names]

    gates = pd.Series(ranker.gates, dtype=float).groupby(np.array(graph.entities.kinds)).describe()
    spread = entr(load).sum()
    return ExpertSurvey(
        checkpoint=klar.checkpoint,
        by_relation=means.set_axis(labels),
        experts=pd.DataFrame(
            map(serves, range(len(load))), columns=["expert", "load", "serves", "serves_share", "examples"]
        ),
        gates=gates[["count", "25%", "50%", "75%"]]
        .set_axis(["entities", "gate_low", "gate", "gate_high"], axis=1)
        .astype({"entities": int})
        .reset_index(names="kind"),
        trials=_trials(graph, ranker, askers, rng),
        relation_information=float(1 - joint.sum(axis=1) @ entr(means.to_numpy()).sum(axis=1) / spread)
        if spread
        else 0.0,
    )


def _label(graph: Graph, directed: int) -> str:
    kinds, forms = graph.entities.kind_names, np.argwhere(graph.training.signature[directed])
    source, target = ("/".join(kinds[kind] for kind in np.unique(end)) for end in forms.T)
    return f"{source} {graph.phrase(directed)} {target} ({Metapath((directed,)).code(graph)})"


@dataclass(frozen=True)
class _Rerouted:
    ranker: KlarRanker
    route: Callable[[Ints, Ints], Routing]

    def score(self, evidence: Graph, entities: Ints, relations: Ints) -> Tensor:
        return self.ranker.score_routed(entities, relations, self.route(entities, relations))


def _trials(
    graph: Graph, ranker: KlarRanker, askers: dict[int, Ints], rng: np.random.Generator
) -> pd.DataFrame:
    def as_another(entities: Ints, relations: Ints) -> Routing:
        stand_ins = [rng.choice(askers.get(relation, entities)) for relation in relations.tolist()]
        return ranker.route(np.array(stand_ins), relations)

    def at_random(entities: Ints, relations: Ints) -> Routing:
        own = ranker.route(entities, relations)
        drawn = torch.from_numpy(rng.random(own.logits.shape)).topk(own.chosen.shape[1]).indices
        return own._replace(chosen=drawn.to(own.chosen.device))

    count = within_budget(graph, _TRIAL_LINKS, fewest=_FEWEST_TRIAL_LINKS)
    links, seen = rng.permutation(graph.part(Part.VALID))[:count], graph.up_to(Part.VALID)
    routes = {"as trained": ranker.route, "as for another entity": as_another, "at random": at_random}
    ranks = [link_ranks(_Rerouted(ranker, route), seen, links).ravel() for route in routes.values()]
    rows = []
    for label, own in zip(routes, ranks, strict=True):
        losses = 1 / ranks[0] - 1 / own
        margin = 1.96 * losses.std() / len(losses) ** 0.5
        rows.append([label, (1 / own).mean(), losses.mean(), losses.mean() - margin, losses.mean() + margin])
    return pd.DataFrame(rows, columns=["routing", "mrr", "loss", "loss_low", "loss_high"])
