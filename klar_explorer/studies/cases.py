"""Case studies: a few diseases, genes and drugs, with the model's rank for each link between them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from kg_core.errors import UserError
from kg_core.paths import Path
from klar_explorer.asking.matching import Matched, Matches, match_names
from klar_explorer.drawing.picture import Picture
from klar_explorer.drawing.sketch import END, Sketch
from klar_explorer.drawing.subgraph import add_prediction
from klar_explorer.ranking.columns import SCORE_DECIMALS
from klar_explorer.ranking.listing import Listing
from klar_explorer.ranking.ranking import Ranking
from klar_explorer.workbench import Workbench

MAX_DISEASES, MAX_MEMBERS = 6, 20
_COLUMNS = (0.06, 0.21, 0.37, 0.52, 0.66, 0.81, 0.94)
_PATHS_DRAWN = 8


@dataclass(frozen=True)
class Module:
    """The links proposed are from each query to each member. The related diseases are context."""

    queries: tuple[str, ...]
    members: tuple[str, ...]
    related: tuple[str, ...] = ()
    claim: str = ""
    graph: str = ""  # the built-in graph that has it
    broader: str = ""  # stands in for a related disease that the graph lacks


PAPER_MODULES = {
    "PCOS": Module(
        ("PCOS",),
        ("TSFM", "MCCC2"),
        ("Parkinson's disease",),
        "The KLaR paper predicts that PCOS is associated with TSFM and MCCC2, which would join it to "
        "Parkinson's disease through mitochondria. Public Hetionet already says that PCOS downregulates "
        "TSFM.",
        "hetionet",
    ),
    "NAFLD": Module(
        ("NAFLD",),
        ("PPARG", "ADIPOQ", "pioglitazone"),
        ("type 2 diabetes",),
        "The KLaR paper recovers links from NAFLD to PPARG, ADIPOQ and pioglitazone, which would join it to "
        "type 2 diabetes. All three are already in public PharmKG's training links.",
        "pharmkg",
        "diabetes mellitus",
    ),
}


def paper_module(name: str) -> Module:
    if name.upper() not in PAPER_MODULES:
        raise UserError(f"The paper's case studies are {' and '.join(PAPER_MODULES)}, not {name!r}.")
    return PAPER_MODULES[name.upper()]


class CaseStudy:
    def __init__(self, explorer: Workbench, module: Module, model: str | None = None) -> None:
        if not module.queries or not module.members:
            raise UserError("A case study needs at least one disease and one gene or drug.")
        if max(len(module.queries), len(module.related)) > MAX_DISEASES or len(module.members) > MAX_MEMBERS:
            raise UserError(
                f"A case study can have {MAX_DISEASES} diseases a side and {MAX_MEMBERS} members."
            )
        self.explorer, self.module, self.model = explorer, module, explorer.model(model)
        directory = explorer.directory
        self._named = [
            match_names(directory, names, directory.main_entities).rows
            for names in (module.queries, module.members, module.related)
        ]
        if module.broader and not any(map(self._meant, self._named[2])):
            self._named[2] += match_names(directory, [module.broader], directory.main_entities).rows
        self.matches = Matches(directory, [row for rows in self._named for row in rows])
        taken: list[int] = []
        self.queries, self.members, self.related = (self._take(rows, taken) for rows in self._named)
        self._rankings: dict[tuple[int, str], Ranking | None] = {}

    @property
    def proposed(self) -> list[tuple[int, int]]:
        return [(query, member) for query in self.queries for member in self.members]

    @property
    def absent(self) -> list[Matched]:
        return [row for row in self.matches.unmatched if not self._meant(row)]

    @property
    def asked(self) -> list[Ranking]:
        """The rankings that the proposed links are in."""
        return list(dict.fromkeys(filter(None, (self._ranking(*pair) for pair in self.proposed))))

    @property
    def summary(self) -> str:
        """Which of the proposed links the graph already has."""
        graph = self.explorer.graph
        known = " ".join(
            Path(pair, links[:1]).sentence(graph)
            for pair in self.proposed
            if (links := graph.links_between(*pair))
        )
        return f"Already in this graph: {known}" if known else "None of the proposed links is in this graph."

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each pair: the proposed links first, each group in order of rank."""
        context = [(query, other) for query in self.queries for other in self.related]
        context += [(other, member) for other in self.related for member in self.members]
        rows: list[dict[str, Any]] = []
        for role, pairs in (("proposed", self.proposed), ("context", context)):
            rows += sorted(
                (self._row(role, *pair) for pair in pairs), key=lambda row: row.get("rank", np.inf)
            )
        rows += [
            {"role": "absent", "candidate_name": row.typed, "status": f"{row.how} in this graph"}
            for row in self.absent
        ]
        first = [
            "role",
            "query_name",
            "candidate_name",
            "status",
            "rank",
            "candidates",
            "score",
            "known_links",
        ]
        last = ["query_id", "candidate_id", "relation"]
        middle = [name for name in pd.DataFrame(rows) if name not in first + last]
        table = pd.DataFrame(rows, columns=first + middle + last)
        numbers = dict.fromkeys(["rank", "candidates", *middle], "Int64") | {"score": "float"}
        text = [name for name in table if name not in numbers]
        table = table.astype(numbers | dict.fromkeys(text, "str")).fillna(dict.fromkeys(text, ""))
        return table.assign(
            graph=self.explorer.graph.name, model=self.model.name, checkpoint=self.model.checkpoint
        )

    def rankings(self) -> pd.DataFrame:
        """Every new candidate of each proposed link's question, with the members marked."""
        if not self.asked:
            raise UserError(f"{self.explorer.graph.name} can rank none of the proposed links.")
        table = pd.concat([Listing(ranking, None).table for ranking in self.asked], ignore_index=True)
        ids = self.explorer.graph.entities.ids
        return table.assign(in_module=table["candidate_id"].isin([ids[member] for member in self.members]))

    @cached_property
    def picture(self) -> Picture:
        """As the paper's figure 3: the proposed links dashed, each with its true rank."""
        sketch = Sketch(self.explorer.graph, columns=_COLUMNS)
        for column, nodes in ((0, self.queries), (END, self.members), (len(_COLUMNS) - 1, self.related)):
            sketch.place(nodes, column, large=nodes if column != END else ())
        placed = [*self.queries, *self.members, *self.related]
        for at, first in enumerate(placed):
            for second in placed[at + 1 :]:
                sketch.link(first, second, strong=True)
        for query, member in self.proposed:
            if ranking := self._ranking(query, member):
                add_prediction(sketch, ranking, member, strong=True, labelled=True)
                limit = int(np.clip(_PATHS_DRAWN // len(self.proposed), 1, 2))
                for path in ranking.telling_paths(member, limit * (not ranking.known[member])):
                    sketch.add(path, strong=False)
        for other, member in product(self.related, self.members):
            if (ranking := self._ranking(other, member)) and not ranking.known[member]:
                for path in ranking.telling_paths(member, 1):
                    sketch.add(path, strong=False, from_right=True)
        return sketch.finish("The module, with its known and proposed links")

    def _meant(self, row: Matched) -> tuple[int, ...]:
        """A name that several diseases share means them all, as they are forms of one."""
        if row.entity is not None:
            return (row.entity,)
        kinds = {self.explorer.graph.entities.kinds[option] for option in row.options}
        return row.options[:MAX_DISEASES] if row.how == "ambiguous" and kinds == {"disease"} else ()

    def _take(self, rows: list[Matched], taken: list[int]) -> list[int]:
        fresh = [
            own for own in dict.fromkeys(own for row in rows for own in self._meant(row)) if own not in taken
        ]
        taken += fresh
        return fresh

    def _ranking(self, query: int, candidate: int) -> Ranking | None:
        kinds = self.explorer.graph.entities.kinds
        if (key := (query, kinds[candidate])) not in self._rankings:
            questions = self.explorer.questions.every(kinds[query], kinds[candidate])
            self._rankings[key] = (
                self.explorer.ask(query, questions[0], model=self.model.name, compare=True)
                if questions
                else None
            )
        return self._rankings[key]

    def _row(self, role: str, query: int, candidate: int) -> dict[str, Any]:
        graph, ranking = self.explorer.graph, self._ranking(query, candidate)
        links = graph.links_between(query, candidate)
        row = {
            "role": role,
            "query_name": graph.entities.names[query],
            "candidate_name": graph.entities.names[candidate],
            "query_id": graph.entities.ids[query],
            "candidate_id": graph.entities.ids[candidate],
            "known_links": " ".join(Path((query, candidate), (own,)).sentence(graph) for own in links),
        }
        if ranking is None:
            return row | {"status": "this graph cannot rank such links"}
        ranks = ranking.ranks_by_model(candidate)
        return row | {
            "status": ranking.status(candidate)
            + ", but linked otherwise" * bool(links and not ranking.known[candidate]),
            "rank": ranking.ranks[candidate],
            "candidates": len(ranking.shown),
            "score": ranking.scores[candidate].round(SCORE_DECIMALS),
            "relation": ranking.relation_codes,
            **{f"{name}_rank": rank for name, rank in ranks.items() if name != self.model.name},
        }
