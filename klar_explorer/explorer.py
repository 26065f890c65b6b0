"""The API that notebooks, the CLI and the pages all use."""

import warnings
from collections.abc import Sequence
from typing import TypedDict, Unpack

import pandas as pd

from kg_core.builtin.source import GraphSource
from kg_core.catalogue import graph_source
from kg_core.device import choose_device
from kg_core.errors import UserError
from kg_core.evaluation import Metrics
from kg_core.graph import MAIN_KINDS, Graph
from kg_core.progress import Progress, silent
from klar_explorer.asking.matching import Matches
from klar_explorer.asking.questions import NoQuestionError
from klar_explorer.explaining.expert_survey import ExpertSurvey, survey_experts
from klar_explorer.explaining.explanation import Explanation
from klar_explorer.explaining.quality import Quality, quality_of
from klar_explorer.explaining.relating import relation_table
from klar_explorer.explaining.routing import routing_table
from klar_explorer.exports.formats import SavableListing
from klar_explorer.install import fetch_graph
from klar_explorer.models.measuring import measure
from klar_explorer.models.store import ModelStore
from klar_explorer.ranking.batch import list_table, shared_table
from klar_explorer.ranking.columns import candidate_table
from klar_explorer.ranking.ranking import Ranking
from klar_explorer.ranking.shortlist import Shortlist
from klar_explorer.studies.cases import CaseStudy, Module, paper_module
from klar_explorer.studies.describing import Described
from klar_explorer.studies.recovery import hide_and_recover
from klar_explorer.workbench import Names, Workbench


class Asking(TypedDict, total=False):
    """The options of `Explorer.rank`."""

    kind: str | None
    relation: str | None
    reverse: bool
    model: str | None
    hide: str
    order: str
    compare: bool


class Explorer(Workbench):
    """One graph and its models. Every mistake in a request raises `UserError`."""

    models: ModelStore

    def __init__(self, graph: Graph, source: GraphSource, *, device: str | None = None) -> None:
        chosen = choose_device(device)
        super().__init__(graph, source, ModelStore(graph, chosen), chosen)
        self.shortlist = Shortlist(graph.name)

    @classmethod
    def open(cls, name: str = "starter", *, device: str | None = None) -> "Explorer":
        """Open a graph, downloading it if need be. `device` is cuda, mps or cpu; by default the best."""
        return cls(fetch_graph(name), graph_source(name), device=device)

    def search(self, text: str, *, limit: int = 10) -> pd.DataFrame:
        """The entities that the text may mean, best first."""
        return self.directory.search(text, limit)

    def match(self, names: Names, *, kind: str | None = None) -> Matches:
        """Each name's entity, or why it has none: see `.table()`."""
        among = None if kind is None else self.graph.entities.of_kind(self.questions.known_kind(kind))
        return self.match_among(names, among)

    def predict(
        self,
        entity: str | Sequence[str],
        *,
        top: int | None = 50,
        among: Names | None = None,
        targeted: bool = False,
        max_degree: int | None = None,
        explained: bool = True,
        **asking: Unpack[Asking],
    ) -> pd.DataFrame:
        """The `top` candidates for an entity, or for each of several; `top=None` ranks them all.

        See `rank` for the question's options and `listing` for the filters. `explained=False` is faster,
        and leaves out the columns after `checkpoint`, with their cautions.
        """
        listings = [
            self.listing(text, top=top, among=among, targeted=targeted, max_degree=max_degree, **asking)
            for text in ([entity] if isinstance(entity, str) else entity)
        ]
        if not listings:
            raise UserError("Give at least one name or id.")
        for omission in dict.fromkeys(own for listing in listings for own in listing.omissions):
            warnings.warn(omission, stacklevel=2)
        tables = [candidate_table(own.ranking, own.candidates, explained=explained) for own in listings]
        return pd.concat(tables, ignore_index=True) if len(tables) > 1 else tables[0]

    def listing(
        self,
        entity: str,
        *,
        top: int | None = 50,
        among: Names | None = None,
        targeted: bool = False,
        max_degree: int | None = None,
        **asking: Unpack[Asking],
    ) -> SavableListing:
        """One query's `.table`, which `.save(path)` writes as a table, a picture or a report.

        The filters keep candidates that are `among` these names, are `targeted` by a drug, or have at most
        `max_degree` links.
        """
        ranking = self.rank(entity, **asking)
        answers = self.graph.entities.of_kind(*ranking.question.answer_kinds)
        matches = None if among is None else self.match_among(among, answers)
        return SavableListing(ranking, top, matches, targeted, max_degree)

    def rank(
        self,
        entity: str,
        *,
        kind: str | None = None,
        relation: str | None = None,
        reverse: bool = False,
        model: str | None = None,
        hide: str = "known",
        order: str = "score",
        compare: bool = False,
    ) -> Ranking:
        """What lies behind `predict`: it also has `known_answers()` and `evidence`.

        The consensus lists KLaR's, MuCoS's and the paths' own ranks. With `compare`, any model does.
        """
        kinds, questions = self.graph.entities.kinds, self.questions
        row = self.directory.resolve(entity, fits=lambda own: questions.can_ask(kinds[own], kind, relation))
        try:
            question = questions.choose(kinds[row], kind=kind, relation=relation, reverse=reverse)
        except UserError as error:
            raise type(error)(f"{entity!r} is {self.directory.entities.describe(row)}. {error}") from None
        return self.ask(row, question, model=model, hide=hide, order=order, compare=compare)

    def predict_list(
        self, names: Names, *, top: int = 50, progress: Progress = silent, **asking: Unpack[Asking]
    ) -> pd.DataFrame:
        """As `predict`, but a name that matches nothing gets a row that says so, and stops nothing."""
        entities = self.graph.entities
        kinds = self.questions.askers(asking.get("kind"), asking.get("relation"))
        matches = self.match_among(names, entities.of_kind(*(set(kinds) & set(MAIN_KINDS) or kinds)))
        return list_table(matches, lambda row: self.rank(entities.ids[row], **asking), top, progress)

    def compare(
        self, first: str, second: str, *, kind: str = "gene", top: int = 100, model: str | None = None
    ) -> pd.DataFrame:
        """The candidates that are known, or among the `top` predicted, for both."""
        one, other = (self.rank(text, kind=kind, model=model) for text in (first, second))
        self._check_distinct(one.entity, other.entity)
        return shared_table(one, other, top)

    def describe(self, features: Names, *, kind: str = "disease", name: str | None = None) -> Described:
        """A disease or drug that the graph lacks, by its genes or phenotypes: see `.predict()`."""
        return Described(self, features, kind, name)

    def explain(
        self,
        entity: str,
        candidate: str,
        *,
        relation: str | None = None,
        reverse: bool = False,
        model: str | None = None,
        through: str | None = None,
    ) -> Explanation:
        """One pair's score, split among models, metapaths, paths and experts, and its context."""
        row, via = (
            self.directory.resolve(candidate),
            None if through is None else self.directory.resolve(through),
        )
        kind = self.graph.entities.kinds[row]
        try:
            ranking = self.rank(
                entity, kind=kind, relation=relation, reverse=reverse, model=model, compare=True
            )
        except NoQuestionError:
            return self.explain_rows(self.directory.resolve(entity), row, None, via)
        return self.explain_rows(ranking.entity, row, ranking, via)

    def relate(self, entity: str, other: str) -> pd.DataFrame:
        """Which relation would link the two, if one did: MuCoS's probabilities beside the usual shares."""
        first, second = self.directory.resolve(entity), self.directory.resolve(other)
        self._check_distinct(first, second)
        return relation_table(self.model("mucos"), first, second)

    def routing(
        self,
        entity: str,
        *,
        kind: str | None = None,
        relation: str | None = None,
        reverse: bool = False,
        candidate: str | None = None,
    ) -> pd.DataFrame:
        """Each of KLaR's experts for this query: its logit, weight, own picks, and share of a candidate."""
        row = None if candidate is None else self.directory.resolve(candidate)
        kind = kind if row is None else self.graph.entities.kinds[row]
        return routing_table(
            self.rank(entity, kind=kind, relation=relation, reverse=reverse, model="klar"), row
        )

    def experts(self) -> ExpertSurvey:
        """How KLaR uses its experts over the whole graph, and whether they specialise."""
        return survey_experts(self.model("klar"))

    def case_study(self, module: str | Module, *, model: str | None = None) -> CaseStudy:
        """The paper's "PCOS" or "NAFLD", or a `Module` of your own: see `.table` and `.rankings()`."""
        return CaseStudy(self, paper_module(module) if isinstance(module, str) else module, model)

    def hide_and_recover(
        self, module: str | Module, *, model: str = "consensus", progress: Progress = silent
    ) -> pd.DataFrame:
        """The proposed links' ranks by a model trained anew without them. It takes as long as training."""
        chosen = paper_module(module) if isinstance(module, str) else module
        return hide_and_recover(self, chosen, model, progress=progress)

    def quality(self, *, model: str | None = None) -> Quality:
        """What the checkpoint records: results beside the baselines, curves, settings and sources."""
        return quality_of(self.model(model), self.models.trained(), self.source)

    def evaluate(
        self,
        *,
        model: str | None = None,
        task: str = "tail",
        sample: int | None = None,
        filtered: bool = True,
        candidates: int | None = None,
        progress: Progress = silent,
    ) -> Metrics:
        """Test metrics, measured now. `task` is tail, for (h, r, ?), or relation, for (h, ?, t)."""
        chosen = self.model(model or ("mucos" if task == "relation" else None))
        return measure(
            chosen, task, sample=sample, filtered=filtered, candidates=candidates, progress=progress
        )
