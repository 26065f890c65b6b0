"""The part of a ranking that is listed: its best candidates, after any filters."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np
import pandas as pd

from kg_core.arrays import Ints
from kg_core.errors import UserError
from klar_explorer.asking.matching import Matches
from klar_explorer.ranking.columns import candidate_table
from klar_explorer.ranking.ranking import Ranking
from klar_explorer.ranking.targeting import TARGETING_CAVEAT, targeted


@dataclass(frozen=True, eq=False)
class Listing:
    """A filter changes no rank, so the best of a poor list does not pass for the best of all."""

    ranking: Ranking
    top: int | None = 50
    among: Matches | None = None
    targeted: bool = False
    max_degree: int | None = None

    def __post_init__(self) -> None:
        for name, value, least in (("top", self.top, 1), ("max_degree", self.max_degree, 0)):
            if value is not None and (not isinstance(value, Integral) or value < least):
                raise UserError(f"{name} must be a whole number of at least {least}, not {value!r}.")
        if self.targeted and "gene" not in self.ranking.question.answer_kinds:
            raise UserError("Only genes are targeted by drugs, and these candidates are not genes.")

    @cached_property
    def passing(self) -> Ints:
        graph, passing = self.ranking.graph, self.ranking.shown
        if self.among is not None:
            passing = passing[np.isin(passing, self.among.entities)]
        if self.targeted:
            passing = passing[targeted(graph)[passing]]
        if self.max_degree is not None:
            passing = passing[graph.adjacency.degrees[passing] <= self.max_degree]
        return passing

    @property
    def candidates(self) -> Ints:
        return self.passing[: self.top]

    @cached_property
    def table(self) -> pd.DataFrame:
        return candidate_table(self.ranking, self.candidates)

    @property
    def filters(self) -> str:
        """In words; empty if there are none."""
        conditions = [
            self.among and f"are on a list of {len(self.among.rows):,}",
            self.targeted and "are targeted by a drug",
            self.max_degree is not None and f"have at most {self.max_degree:,} links",
        ]
        if not any(conditions):
            return ""
        return (
            f"{len(self.passing):,} of the {len(self.ranking.shown):,} candidates "
            f"{' and '.join(own for own in conditions if own)}. Each keeps its rank among them all."
        )

    @property
    def omissions(self) -> list[str]:
        """What became of the listed names that are not among the candidates."""
        if self.among is None:
            return []
        names, hidden = self.ranking.graph.entities.names, self.ranking.hidden
        linked = "; ".join(names[entity] for entity in self.among.entities if hidden[entity])
        remark = (
            linked and f"On the list, but hidden as already linked to {names[self.ranking.entity]}: {linked}."
        )
        return list(filter(None, [self.among.shortfall, remark]))

    @property
    def remarks(self) -> list[str]:
        return list(filter(None, [self.filters, *self.omissions, TARGETING_CAVEAT * self.targeted]))
