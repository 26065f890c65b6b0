"""Why a candidate scored as it did, and how the graph connects it to the query."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from kg_core.builtin.source import GraphSource
from kg_core.errors import UserError
from kg_core.graph import Graph
from kg_core.path_finder import PathFinder
from kg_core.paths import Path
from klar_explorer.drawing.picture import Picture
from klar_explorer.drawing.subgraph import pair_picture
from klar_explorer.explaining import klar_reading, path_tables, sampled_context
from klar_explorer.explaining.klar_reading import EntityView
from klar_explorer.explaining.links import pubmed_search
from klar_explorer.models.model import Model
from klar_explorer.models.store import Models
from klar_explorer.ranking.breakdown import Counted
from klar_explorer.ranking.columns import SCORE_DECIMALS, candidate_table
from klar_explorer.ranking.ranking import Ranking

PATHS_LISTED = 8
_PATHS_DRAWN = 5
COUNTED_PATHS_LISTED = 25
_PLAIN = "question model score rank status ranks known_links paths sequences pubmed_search"
_TABLES = "shares counted_paths experts attended context context_paths sources"


@dataclass(frozen=True, eq=False)
class Explanation:
    """Each part is worked out when it is first read. A pair that no question covers has only context."""

    graph: Graph = field(repr=False)
    source: GraphSource = field(repr=False)
    pair: tuple[int, int]
    ranking: Ranking | None = field(repr=False)
    question: str  # or why there is none
    through: int | None  # only the paths through this entity are listed
    models: Models = field(repr=False)

    @property
    def model(self) -> str | None:
        return self.ranking.model.name if self.ranking else None

    @cached_property
    def query(self) -> EntityView:
        return klar_reading.view_of(self.graph, self.pair[0], self._klar)

    @cached_property
    def candidate(self) -> EntityView:
        return klar_reading.view_of(self.graph, self.pair[1], self._klar)

    @property
    def score(self) -> float | None:
        return float(self.ranking.scores[self.pair[1]].round(SCORE_DECIMALS)) if self.ranking else None

    @property
    def rank(self) -> int | None:
        """Among the candidates shown; None if it is hidden."""
        ranking, candidate = self.ranking, self.pair[1]
        return int(ranking.ranks[candidate]) if ranking and not ranking.hidden[candidate] else None

    @property
    def status(self) -> str:
        return self.ranking.status(self.pair[1]) if self.ranking else "not scored"

    @cached_property
    def ranks(self) -> dict[str, int]:
        """By each trained model on its own. A known answer has the rank that it would take."""
        return self.ranking.ranks_by_model(self.pair[1], self.models.trained()) if self.ranking else {}

    @cached_property
    def shares(self) -> pd.DataFrame:
        """A row for each model and metapath. They add up to the score."""
        return path_tables.share_table(self.ranking, self.pair[1])

    def leading_shares(self, limit: int) -> pd.DataFrame:
        """`shares` with all but the `limit` metapaths of most effect merged into a last row."""
        sizes = self.shares["share"].abs()[self.shares["model"] == "paths"]
        rest = sizes.sort_values(ascending=False).index[limit:]
        if len(rest) < 2:
            return self.shares
        label, share = f"{len(rest)} more metapaths", self.shares["share"][rest].sum()
        merged = pd.DataFrame([["paths", "", label, "", "", share]], columns=self.shares.columns)
        return pd.concat([self.shares.drop(rest), merged], ignore_index=True)

    @cached_property
    def counted(self) -> list[Counted]:
        if self.ranking is None:
            return []
        return self.ranking.breakdown.counted_paths(self.pair[1], COUNTED_PATHS_LISTED, self.through)

    @cached_property
    def counted_paths(self) -> pd.DataFrame:
        """The single paths that added most to the score."""
        table = path_tables.path_table(self.graph, [own.path for own in self.counted])
        table.insert(0, "contribution", np.array([own.contribution for own in self.counted]))
        return table

    @cached_property
    def uncounted(self) -> list[Path]:
        if self.ranking is None:
            return self._short_paths
        return self.ranking.context_paths(self.pair[1], limit=PATHS_LISTED, through=self.through)

    @cached_property
    def context_paths(self) -> pd.DataFrame:
        """Short paths of the forms that the score does not count."""
        return path_tables.path_table(self.graph, self.uncounted)

    @cached_property
    def paths(self) -> list[str]:
        """Short paths of any form, the most specific first."""
        return [path.sentence(self.graph, details=True) for path in self._short_paths]

    @cached_property
    def direct(self) -> list[Path]:
        return [Path(self.pair, (relation,)) for relation in self.graph.links_between(*self.pair)]

    @property
    def known_links(self) -> list[str]:
        return [path_tables.describe_link(self.graph, path) for path in self.direct]

    @cached_property
    def sources(self) -> pd.DataFrame:
        """Where each edge of the direct links and the listed paths comes from."""
        paths = [*self.direct, *(own.path for own in self.counted), *self.uncounted]
        return path_tables.source_table(self.graph, self.source, paths)

    @property
    def pubmed_search(self) -> str:
        return pubmed_search(*(self.graph.entities.names[own] for own in self.pair))

    @cached_property
    def experts(self) -> pd.DataFrame:
        """Their shares add up to KLaR's."""
        return klar_reading.expert_table(self.ranking, self._klar, self.pair[1])

    @cached_property
    def attended(self) -> pd.DataFrame:
        return klar_reading.attention_table(self._klar, self.pair)

    @cached_property
    def context(self) -> pd.DataFrame:
        """What MuCoS read."""
        if not self.ranking or not (mucos := self.ranking.compared.get("mucos")):
            return pd.DataFrame(columns=sampled_context.COLUMNS)
        return sampled_context.context_table(
            mucos.relation_ranker, self.graph, self.pair[0], self.ranking.question.relations, self.pair[1]
        )

    @property
    def sequences(self) -> dict[str, str]:
        """The same as `context`, as one line for each relation's code."""
        return sampled_context.spell_sequences(self.context)

    @property
    def row(self) -> pd.DataFrame:
        """The pair as `predict` would list it."""
        if self.ranking is None:
            raise UserError(self.question)
        return candidate_table(self.ranking, np.array([self.pair[1]]))

    def picture(self, counted: Sequence[int] | None = None, context: Sequence[int] | None = None) -> Picture:
        """Draws these rows of `counted_paths` and `context_paths`; by default, the first few."""
        if counted is None and context is None:
            counted, context = self.drawn_by_default
        return pair_picture(
            self.graph,
            self.pair,
            self.ranking,
            [self.counted[row].path for row in counted or ()],
            [self.uncounted[row] for row in context or ()],
        )

    @property
    def drawn_by_default(self) -> tuple[list[int], list[int]]:
        counted = [row for row, own in enumerate(self.counted[:_PATHS_DRAWN]) if own.contribution > 0]
        return counted, list(range(0 if counted else len(self.uncounted[:_PATHS_DRAWN])))

    def to_dict(self) -> dict[str, Any]:
        return (
            {name: vars(getattr(self, name)) for name in ("query", "candidate")}
            | {name: getattr(self, name) for name in _PLAIN.split()}
            | {name: getattr(self, name).to_dict("records") for name in _TABLES.split()}
        )

    @cached_property
    def _short_paths(self) -> list[Path]:
        finder = self.ranking.finder if self.ranking else PathFinder(self.graph, self.pair[0])
        return finder.paths_to(self.pair[1], limit=PATHS_LISTED, through=self.through)

    @property
    def _klar(self) -> Model | None:
        """KLaR, if it had a part in the score."""
        model = self.ranking and self.ranking.model.parts.get("klar", self.ranking.model)
        return model if model and model.name == "klar" else None
