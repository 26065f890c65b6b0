"""The API that notebooks, the CLI and the page all use."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from kg_core.builtin.source import GraphSource
from kg_core.catalogue import graph_source
from kg_core.device import choose_device
from kg_core.errors import UserError
from kg_core.evaluation import Metrics, evaluate
from kg_core.graph import Graph
from kg_core.path_finder import PathFinder
from kg_core.progress import Progress, silent
from klar_explorer.explanation import Explanation, explain
from klar_explorer.install import fetch_graph
from klar_explorer.lookup import Directory
from klar_explorer.models import Model, ModelStore
from klar_explorer.questions import Question, Questions
from klar_explorer.ranking import Ranking
from klar_explorer.related_diseases import RelatedDiseases


class Explorer:
    """One graph and its models. Every mistake in a request raises `UserError`."""

    def __init__(self, graph: Graph, source: GraphSource, *, device: str | None = None) -> None:
        self.graph, self.source = graph, source
        self.device = choose_device(device)
        self.directory = Directory(graph.name, graph.entities)
        self.questions = Questions(graph, source)
        self._models = ModelStore(graph, self.device)

    @classmethod
    def open(cls, name: str = "starter", *, device: str | None = None) -> "Explorer":
        """Open a graph, downloading it if need be. `device` is cuda, mps or cpu; by default the best."""
        return cls(fetch_graph(name), graph_source(name), device=device)

    def search(self, text: str, *, limit: int = 10) -> pd.DataFrame:
        """The entities that the text may mean, best first."""
        entities = self.graph.entities
        rows = [
            (
                entities.ids[match.entity],
                entities.names[match.entity],
                entities.kinds[match.entity],
                match.term,
                match.exact,
            )
            for match in self.directory.index.suggest(text, limit=limit)
        ]
        return pd.DataFrame(rows, columns=["id", "name", "kind", "matched", "exact"])

    def predict(
        self,
        entity: str | Sequence[str],
        *,
        kind: str | None = None,
        relation: str | None = None,
        reverse: bool = False,
        model: str | None = None,
        hide: str = "known",
        order: str = "score",
        top: int | None = 50,
    ) -> pd.DataFrame:
        """The `top` candidates for an entity, or for each of several; `top=None` ranks them all."""
        tables = [
            self.rank(
                text, kind=kind, relation=relation, reverse=reverse, model=model, hide=hide, order=order
            ).table(top)
            for text in ([entity] if isinstance(entity, str) else entity)
        ]
        if not tables:
            raise UserError("Give at least one name or id.")
        return tables[0] if len(tables) == 1 else pd.concat(tables, ignore_index=True)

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
    ) -> Ranking:
        """What lies behind `predict`: it also has `known_answers()` and `evidence`."""

        def question_for(row: int) -> Question:
            return self.questions.choose(
                self.graph.entities.kinds[row], kind=kind, relation=relation, reverse=reverse
            )

        def can_be_asked(row: int) -> bool:
            try:
                question_for(row)
            except UserError:
                return False
            return True

        row = self.directory.resolve(entity, fits=can_be_asked)
        try:
            question = question_for(row)
        except UserError as error:
            raise UserError(f"{entity!r} is {self.directory.describe(row)}. {error}") from None
        return Ranking(self.graph, self.model(model), self._related, row, question, hide, order)

    def explain(
        self,
        entity: str,
        candidate: str,
        *,
        relation: str | None = None,
        reverse: bool = False,
        model: str | None = None,
    ) -> Explanation:
        """One pair's score, split among models, metapaths and experts, with the pair's paths and walks."""
        row = self.directory.resolve(candidate)
        ranking = self.rank(
            entity, kind=self.graph.entities.kinds[row], relation=relation, reverse=reverse, model=model
        )
        if row == ranking.entity:
            raise UserError(f"Both names mean {self.directory.describe(row)}. Give two different entities.")
        return explain(ranking, row, PathFinder(self.graph, ranking.entity))

    def evaluate(
        self,
        *,
        model: str | None = None,
        sample: int | None = None,
        candidates: int | None = None,
        progress: Progress = silent,
    ) -> Metrics:
        """Filtered metrics on the test split, measured now. A model that counts paths samples by default."""
        chosen = self.model(model)
        sample = chosen.test_sample if sample is None else sample
        metrics = evaluate(chosen.ranker, self.graph, sample=sample, candidates=candidates, progress=progress)
        return metrics | {"model": chosen.name}

    def model(self, name: str | None = None) -> Model:
        """By default the consensus, or KLaR where only that is trained."""
        return self._models.get(name)

    @cached_property
    def _related(self) -> RelatedDiseases:
        return RelatedDiseases(self.graph.entities)
