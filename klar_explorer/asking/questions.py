"""Works out which relations, in which direction, a user is asking about."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kg_core.builtin.source import GraphSource
from kg_core.errors import UserError
from kg_core.graph import Graph
from kg_core.importing.kinds import kind_of
from kg_core.metapaths import Metapath

# With no known answer to learn from, a query needs at least this many other links.
ENOUGH_LINKS = 10
# By (theme, kind of the answer).
_WORDING = {
    ("association", "gene"): "Which genes may be associated with it?",
    ("association", "disease"): "Which diseases may be associated with it?",
    ("association", "drug"): "Which drugs may be associated with it?",
    ("treatment", "drug"): "Which drugs may treat it?",
    ("treatment", "disease"): "Which diseases may it treat?",
    ("target", "gene"): "What else may it target?",
    ("target", "drug"): "Which drugs may target it?",
}


class NoQuestionError(UserError):
    """The graph has nothing to learn such links from."""


@dataclass(frozen=True)
class Question:
    text: str
    relations: tuple[int, ...]  # the directed relations that are scored
    known_by: tuple[int, ...]  # the directed relations that make an answer already known
    answer_kinds: tuple[str, ...]

    @property
    def answer_noun(self) -> str:
        return self.answer_kinds[0] if len(self.answer_kinds) == 1 else "answer"


class Questions:
    """The questions that one graph can answer. Only its training split counts, as a model knows no other."""

    def __init__(self, graph: Graph, source: GraphSource) -> None:
        self._graph, self._source = graph, source
        self._kinds = graph.entities.kind_names
        self._signature = graph.training.signature

    def offered(self, entity_kind: str) -> list[Question]:
        """The questions in plain words about this kind of entity."""
        questions = []
        for topic in self._graph.topics:
            if entity_kind in topic.kinds:
                (answer_kind,) = set(topic.kinds) - {entity_kind}
                if relations := self._linking(topic.relations, entity_kind, answer_kind):
                    questions.append(
                        Question(_WORDING[topic.theme, answer_kind], relations, relations, (answer_kind,))
                    )
        return questions

    def menu(self, entity_kind: str) -> dict[str, Question]:
        """What a page offers, by label. A user's own graph has a question for each of its relations."""
        questions = self.offered(entity_kind)
        if self._source.imported or not questions:
            questions = self.every(entity_kind)
        texts = [own.text for own in questions]
        return {
            own.text + f" ({Metapath(own.relations).code(self._graph)})" * (texts.count(own.text) > 1): own
            for own in questions
        }

    def every(self, entity_kind: str, answer_kind: str | None = None) -> list[Question]:
        """Those offered, and then one for each relation and direction."""
        if frozenset({entity_kind, answer_kind}) in self._source.not_offered:
            return []
        questions = [own for own in self.offered(entity_kind) if answer_kind in (None, own.answer_noun)]
        questions += [
            self._by_relation(code, entity_kind, answer_kind, reverse)
            for code in self._graph.relation_index
            if self._linking([code], entity_kind, answer_kind)
            for reverse in (False, True)
        ]
        first = {question.relations: question for question in questions[::-1]}
        return list(dict.fromkeys(first[question.relations] for question in questions))

    def can_ask(self, entity_kind: str, kind: str | None, relation: str | None) -> bool:
        try:
            self.choose(entity_kind, kind=kind, relation=relation, reverse=False)
        except UserError:
            return False
        return True

    def askers(self, kind: str | None, relation: str | None) -> list[str]:
        """The kinds of entity that this can be asked of."""
        if kind is not None:
            self.known_kind(kind)
        if relation is not None:
            self._known_code(relation)
        if not (kinds := [own for own in self._kinds if self.can_ask(own, kind, relation)]):
            raise UserError("That makes no single question. Say which kind of answer or relation you want.")
        return kinds

    def choose(self, entity_kind: str, *, kind: str | None, relation: str | None, reverse: bool) -> Question:
        answer_kind = None if kind is None else self.known_kind(kind)
        if relation is not None:
            return self._by_relation(self._known_code(relation), entity_kind, answer_kind, reverse)
        offered = self.offered(entity_kind)
        fitting = [question for question in offered if answer_kind in (None, question.answer_noun)]
        if len(fitting) == 1:
            return fitting[0]
        name = self._graph.name
        reachable = self._answer_kinds(range(self._graph.directed_count), entity_kind)
        if answer_kind is None and len(reachable) == 1:
            answer_kind = reachable[0]
        if answer_kind is None:
            choices = [question.answer_noun for question in offered] or reachable
            raise UserError(
                f"Say which kind of answer you want for this {entity_kind}: {', '.join(choices) or 'none'}."
            )
        if reason := self._source.not_offered.get(frozenset({entity_kind, answer_kind})):
            raise NoQuestionError(
                f"{name} does not offer {entity_kind} to {answer_kind} questions: {reason}."
            )
        linking = self._linking(list(self._graph.relation_index), entity_kind, answer_kind)
        codes = [self._graph.code(directed) for directed in linking]
        if not codes:
            raise NoQuestionError(
                f"{name} has no {entity_kind} to {answer_kind} links, so it cannot predict them."
            )
        if len(codes) > 1:
            raise UserError(
                f"{name} links {entity_kind} to {answer_kind} in several ways. "
                f"Choose a relation: {', '.join(codes)}."
            )
        return self._by_relation(codes[0], entity_kind, answer_kind, reverse)

    def _by_relation(self, code: str, entity_kind: str, answer_kind: str | None, reverse: bool) -> Question:
        linking = self._linking([code], entity_kind, answer_kind, reverse=reverse)
        if not linking:
            other_end = f"{answer_kind} nodes" if answer_kind else "anything"
            raise UserError(
                f"The relation {code} does not link {entity_kind} nodes to {other_end} in {self._graph.name}."
            )
        siblings = (offer.known_by for offer in self.offered(entity_kind) if linking[0] in offer.relations)
        return Question(
            text=f"It {self._graph.phrase(linking[0])} what?",
            relations=linking,
            known_by=next(siblings, linking),
            answer_kinds=(answer_kind,) if answer_kind else self._answer_kinds(linking, entity_kind),
        )

    def _linking(
        self, codes: Sequence[str], entity_kind: str, answer_kind: str | None, *, reverse: bool = False
    ) -> tuple[int, ...]:
        """Each of these relations that leads from the one kind to the other, in the direction that does."""
        found = []
        for code in codes:
            forward = self._graph.relation_index[code]
            directions = [forward, int(self._graph.reverse[forward])]
            for directed in directions[::-1] if reverse else directions:
                kinds = self._answer_kinds([directed], entity_kind)
                if answer_kind in kinds or (answer_kind is None and kinds):
                    found.append(directed)
                    break
        return tuple(found)

    def _answer_kinds(self, relations: Sequence[int], entity_kind: str) -> tuple[str, ...]:
        seen = self._signature[list(relations), self._kinds.index(entity_kind)].any(axis=0)
        return tuple(self._kinds[kind] for kind in np.flatnonzero(seen))

    def known_kind(self, kind: str) -> str:
        if (wanted := kind_of(kind.lower())) not in self._kinds:
            raise UserError(
                f"{self._graph.name} has no kind {kind!r}. Its kinds are {', '.join(self._kinds)}."
            )
        return wanted

    def _known_code(self, code: str) -> str:
        if code not in self._graph.relation_index:
            codes = ", ".join(self._graph.relation_index)
            raise UserError(f"{self._graph.name} has no relation {code!r}. Its relations are {codes}.")
        return code
