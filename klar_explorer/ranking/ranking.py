"""One query's standings, with the caveats, controls and paths that a reader needs beside them."""

from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType

import numpy as np
import pandas as pd

from kg_core.arrays import Bools
from kg_core.path_finder import PathFinder
from kg_core.paths import Path
from klar_explorer.models.model import Model
from klar_explorer.ranking import meaning
from klar_explorer.ranking.columns import candidate_table
from klar_explorer.ranking.evidence import weak_opinions
from klar_explorer.ranking.standings import Standings

_NO_MODELS: Mapping[str, Model] = MappingProxyType({})


class Ranking(Standings):
    @property
    def caveat(self) -> str:
        if {self.graph.entities.kinds[self.entity], *self.question.answer_kinds} != {"disease", "drug"}:
            return ""
        return "A drug can rank high by acting on the right targets in the wrong direction, and so do harm."

    @property
    def opinion_caveat(self) -> str:
        others = {name: model for name, model in self.compared.items() if name != self.model.name}
        return weak_opinions(others, self.entity, self.question)

    def known_answers(self) -> pd.DataFrame:
        """The known and the hidden answers, each with the rank that it would take among the new candidates.

        Only those that were held out of training (`in_training` is false) are a fair test of the model.
        """
        listed = (self.known | self.hidden)[self.ordered]
        candidates = self.ordered[listed]
        return candidate_table(self, candidates).assign(
            rank=np.cumsum(~listed)[listed] + 1,
            known=self.known[candidates],
            in_training=self._trained_on[candidates],
        )

    def status(self, candidate: int) -> str:
        if not self.known[candidate]:
            return "new"
        return "known, trained on" if self._trained_on[candidate] else "known, held out"

    def ranks_by_model(self, candidate: int, others: Mapping[str, Model] = _NO_MODELS) -> dict[str, int]:
        """By this model, those compared, any others, and popularity. Equal scores share a rank."""
        scores = {self.model.name: self.scores} | self._compared_scores
        scores |= {name: self._scores_of(model) for name, model in others.items() if name not in scores}
        return {
            name: int(meaning.places(own[[candidate]], own[self.shown])[0])
            for name, own in (scores | {"degree": self._popularity}).items()
        }

    def context_paths(self, candidate: int, *, limit: int, through: int | None = None) -> list[Path]:
        """Short paths of the forms that the score does not count."""
        counted = [term.metapath.relations for term in self.breakdown.terms if term.metapath]
        return self.finder.paths_to(candidate, limit=limit, through=through, besides=counted)

    def telling_paths(self, candidate: int, limit: int) -> list[Path]:
        """Those that raised its score, and then any other."""
        found = list(dict.fromkeys(self.breakdown.leading_paths(candidate, limit)))
        if len(found) < limit:
            found += self.finder.paths_to(candidate, limit=limit)
        return list(dict.fromkeys(found))[:limit]

    @cached_property
    def finder(self) -> PathFinder:
        return PathFinder(self.graph, self.entity)

    @cached_property
    def _trained_on(self) -> Bools:
        return self._answering(self.graph.training)
