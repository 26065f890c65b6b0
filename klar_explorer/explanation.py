"""Why a candidate scored as it did, and how the graph connects it to the query."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kg_core.path_finder import PathFinder
from kg_core.paths import Path
from klar_core.ranker import KlarRanker
from klar_core.walks import walk_sentences
from klar_explorer import sampled_context
from klar_explorer.breakdown import Term
from klar_explorer.checkpoints import Record
from klar_explorer.consensus import ConsensusRanker
from klar_explorer.ranking import SCORE_DECIMALS, Ranking

PATHS_LISTED = 8
_EXPERT_COLUMNS = ["relation", "relation_weight", "model_weight", "expert", "routing_weight", "share"]


@dataclass(frozen=True)
class EntityView:
    """One entity, and what KLaR read of it, if KLaR had a part in the score."""

    id: str
    name: str
    walks: list[str]  # the sentences that were embedded
    gate: float | None  # the mean weight on structure; the rest is on text


@dataclass(frozen=True)
class Explanation:
    question: str
    model: str
    query: EntityView
    candidate: EntityView
    score: float
    rank: int | None  # among the candidates shown; None if it is hidden
    known_links: list[str]
    paths: list[str]  # context: short paths of any form, whether or not the score counts them
    shares: pd.DataFrame  # model, relation, metapath, meaning, best_path, share; they sum to the score
    experts: pd.DataFrame  # their shares sum to KLaR's
    ranks: dict[str, int]  # by each trained part of the consensus on its own
    context: pd.DataFrame  # what MuCoS read: relation, part, id, name, linked_by, density

    @property
    def sequences(self) -> dict[str, str]:
        """The same as `context`, as one line for each relation's code."""
        return sampled_context.spell_sequences(self.context)

    def leading_shares(self, limit: int) -> pd.DataFrame:
        """`shares` with all but the `limit` metapaths of most effect merged into a last row."""
        sizes = self.shares["share"].abs()[self.shares["model"] == "paths"]
        rest = sizes.sort_values(ascending=False).index[limit:]
        if len(rest) < 2:
            return self.shares
        label, share = f"{len(rest)} more metapaths", self.shares["share"][rest].sum()
        merged = pd.DataFrame([["paths", "", label, "", "", share]], columns=self.shares.columns)
        return pd.concat([self.shares.drop(rest), merged], ignore_index=True)

    def to_dict(self) -> dict[str, Any]:
        views = {"query": vars(self.query), "candidate": vars(self.candidate)}
        tables = {name: getattr(self, name).to_dict("records") for name in ("shares", "experts", "context")}
        return vars(self) | views | tables | {"sequences": self.sequences}


def explain(ranking: Ranking, candidate: int, finder: PathFinder) -> Explanation:
    graph, pair = ranking.graph, [ranking.entity, candidate]
    klar = ranking.model.parts.get("klar", ranking.model)
    if isinstance(klar.ranker, KlarRanker) and klar.record:
        views = [_view(ranking, entity, klar.ranker, klar.record) for entity in pair]
        experts = _expert_table(ranking, klar.ranker, candidate)
    else:
        views = [EntityView(graph.entities.ids[own], graph.entities.names[own], [], None) for own in pair]
        experts = pd.DataFrame(columns=_EXPERT_COLUMNS)
    context = pd.DataFrame(columns=sampled_context.COLUMNS)
    if mucos := ranking.compared.get("mucos"):
        context = sampled_context.context_table(
            mucos.relation_ranker, graph, ranking.entity, ranking.question.relations, candidate
        )
    opinions = ranking.opinions(np.array([candidate]))
    place = np.flatnonzero(ranking.shown == candidate)
    return Explanation(
        question=ranking.question.text,
        model=ranking.model.name,
        query=views[0],
        candidate=views[1],
        score=float(ranking.scores[candidate].round(SCORE_DECIMALS)),
        rank=int(place[0]) + 1 if len(place) else None,
        known_links=[
            _describe_link(ranking, relation, candidate) for relation in ranking.direct_links(candidate)
        ],
        paths=[path.sentence(graph, details=True) for path in finder.paths_to(candidate, limit=PATHS_LISTED)],
        shares=_share_table(ranking, candidate),
        experts=experts,
        ranks={name: int(opinions[f"{name}_rank"][0]) for name in ranking.compared},
        context=context,
    )


def _view(ranking: Ranking, entity: int, ranker: KlarRanker, record: Record) -> EntityView:
    graph, count, length = ranking.graph, record.settings["walks"], record.settings["walk_length"]
    (walks,) = walk_sentences(graph, np.array([entity]), count=count, length=length, seed=record.seed)
    return EntityView(
        graph.entities.ids[entity], graph.entities.names[entity], walks, float(ranker.gates[entity])
    )


def _share_table(ranking: Ranking, candidate: int) -> pd.DataFrame:
    """Largest first, without the metapaths that do not join the pair."""
    graph, target = ranking.graph, np.array([candidate])

    def describe(term: Term) -> list[str]:
        if term.metapath is None:
            return ["", "", ""]
        path = ranking.breakdown.paths_of(term, target).get(candidate)
        sentence = path.sentence(graph, details=True) if path else ""
        return [term.metapath.code(graph), term.metapath.describe(graph, ranking.entity), sentence]

    shares = zip(ranking.breakdown.terms, ranking.breakdown.shares_of(target)[:, 0].tolist(), strict=True)
    rows = [
        [term.model, graph.code(term.relation), *describe(term), share]
        for term, share in sorted(shares, key=lambda pair: -pair[1])
        if share or term.metapath is None
    ]
    return pd.DataFrame(rows, columns=["model", "relation", "metapath", "meaning", "best_path", "share"])


def _describe_link(ranking: Ranking, relation: int, candidate: int) -> str:
    sentence = Path((ranking.entity, candidate), (relation,)).sentence(ranking.graph, details=True)
    details = ranking.graph.details(ranking.entity, relation, candidate)
    labels = {"affinity": "Affinity", "pubmed": "PubMed"}
    sources = [
        f" {label}: {details[key].replace('|', ', ')}." for key, label in labels.items() if details.get(key)
    ]
    return sentence + "".join(sources)


def _expert_table(ranking: Ranking, ranker: KlarRanker, candidate: int) -> pd.DataFrame:
    relations = np.array(ranking.question.relations)
    routing, shares = ranker.expert_shares(np.full(len(relations), ranking.entity), relations, candidate)
    blend, chosen = ranking.model.ranker, shares.shape[1]
    in_blend = (
        blend.member_weights["klar"][relations]
        if isinstance(blend, ConsensusRanker)
        else np.ones(len(relations))
    )
    relation_weights, model_weights = ranking.relation_weights.repeat(chosen), in_blend.repeat(chosen)
    columns = [
        [ranking.graph.code(relation) for relation in relations.repeat(chosen)],
        relation_weights,
        model_weights,
        routing.chosen.flatten().tolist(),
        routing.weights.flatten().tolist(),
        relation_weights * model_weights * shares.flatten().tolist(),
    ]
    return pd.DataFrame(dict(zip(_EXPERT_COLUMNS, columns, strict=True)))
