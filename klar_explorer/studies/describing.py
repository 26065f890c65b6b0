"""Ranks for a disease or drug that the graph lacks, from what the user says it is linked to.

Only `paths` is used: it needs no vector for the query, and ranked unseen entities at least as well as MuCoS.
"""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd

from kg_core.descriptions import describable_kinds, describing_relations
from kg_core.edits import with_entity
from kg_core.errors import UserError
from klar_explorer.asking.questions import Question
from klar_explorer.explaining.explanation import Explanation
from klar_explorer.exports.formats import SavableListing
from klar_explorer.models.store import HeldModels
from klar_explorer.ranking.ranking import Ranking
from klar_explorer.workbench import Names, Workbench


class Described:
    """The new entity, in a copy of the graph that only this object sees."""

    def __init__(self, explorer: Workbench, features: Names, kind: str, name: str | None) -> None:
        graph, kind = explorer.graph, explorer.questions.known_kind(kind)
        if kind not in (kinds := describable_kinds(graph)):
            raise UserError(f"Only a {' or a '.join(kinds)} can be described, not a {kind}.")
        self.kind, self.name = kind, (name or "").strip() or f"The described {kind}"
        by_kind = describing_relations(graph, kind)
        self.matches = explorer.match_among(features, graph.entities.of_kind(*by_kind))
        if not (known := self.matches.entities):
            raise UserError(
                f"Give at least one {' or '.join(by_kind)} of {graph.name}. {self.matches.shortfall}"
            )
        relations = np.array([by_kind[graph.entities.kinds[feature]] for feature in known])
        extended, paths = (
            with_entity(graph, self.name, kind, relations, np.array(known)),
            explorer.model("paths"),
        )
        assert paths.path_ranker is not None
        # The track record and the enrichment were measured on entities of the graph, and do not carry over.
        model = replace(
            paths,
            graph=extended,
            ranker=paths.path_ranker.for_descriptions(),
            record=paths.record and replace(paths.record, metrics={}),
            curves=dict.fromkeys(range(graph.directed_count)),
        )
        self._original = explorer
        self._explorer = Workbench(extended, explorer.source, HeldModels({"paths": model}), explorer.device)
        self._rankings: dict[Question, Ranking] = {}

    def ask(self, question: Question) -> Ranking:
        if question not in self._rankings:
            self._rankings[question] = self._explorer.ask(len(self._original.graph.entities), question)
        return self._rankings[question]

    def rank(self, kind: str = "gene", relation: str | None = None) -> Ranking:
        return self.ask(
            self._original.questions.choose(self.kind, kind=kind, relation=relation, reverse=False)
        )

    @staticmethod
    def remarks(ranking: Ranking) -> list[str]:
        """What a reader of one of its rankings should know."""
        terms = ranking.breakdown
        reached = terms.shares_of(ranking.shown)[[term.metapath is not None for term in terms.terms]].any(
            axis=0
        )
        return [
            "Ranked by its paths alone, as the neural models have never seen it.",
            "A link that you listed counts as known, and is not ranked.",
            f"A path reaches {reached.sum():,} of the {len(ranking.shown):,} candidates; the rest go by "
            "popularity.",
            "A short or vague description can do little better than popularity.",
        ]

    def listing(
        self, *, kind: str = "gene", relation: str | None = None, top: int | None = 50
    ) -> SavableListing:
        return SavableListing(self.rank(kind, relation), top)

    def predict(
        self, *, kind: str = "gene", relation: str | None = None, top: int | None = 50
    ) -> pd.DataFrame:
        if self.matches.unmatched:
            warnings.warn(self.matches.shortfall, stacklevel=2)
        return self.listing(kind=kind, relation=relation, top=top).table

    def explain(self, candidate: str, *, relation: str | None = None) -> Explanation:
        row = self._original.directory.resolve(candidate)
        return self.explain_row(row, self.rank(self._original.graph.entities.kinds[row], relation))

    def explain_row(self, candidate: int, ranking: Ranking) -> Explanation:
        return self._explorer.explain_rows(ranking.entity, candidate, ranking)
