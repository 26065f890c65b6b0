"""A trained MuCoS. It reads its contexts from whichever graph it is given."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import astuple
from weakref import WeakKeyDictionary, proxy

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from kg_core.answer_scorer import AnswerScorer
from kg_core.archive import Arrays
from kg_core.arrays import Ints
from kg_core.device import as_index, mixed_precision
from kg_core.graph import Graph
from kg_core.memory import BatchLimit
from kg_core.vectors import dequantise, quantise, state_arrays, state_from
from mucos_core.bert import BertShape
from mucos_core.contexts import Contexts, Hidden
from mucos_core.network import Network
from mucos_core.sequences import Role, Sequences, tail_sequences
from mucos_core.settings import MucosSettings
from mucos_core.word_pieces import WordPieces

_NETWORK, _ANSWERS = "network.", "tokens.answers"
_SEQUENCES_PER_PASS = 128


class MucosRanker:
    def __init__(self, network: Network, graph: Graph, settings: MucosSettings) -> None:
        self.network, self.settings = network, settings
        self._answers = AnswerScorer(graph, network.tokens.answers.detach())
        self._contexts: WeakKeyDictionary[Graph, Contexts] = WeakKeyDictionary()

    def contexts(self, evidence: Graph) -> Contexts:
        if evidence not in self._contexts:
            # Through a proxy, or the entry would keep its own key alive.
            self._contexts[evidence] = Contexts(proxy(evidence), self.settings)
        return self._contexts[evidence]

    @torch.no_grad()
    def score(self, evidence: Graph, entities: Ints, relations: Ints) -> Tensor:
        """For answers that `evidence` does not have. See `score_with_known` for those that it does."""
        return self._answers.scores(self._queries(evidence, entities, relations), relations)

    @torch.no_grad()
    def score_with_known(self, evidence: Graph, entities: Ints, relations: Ints) -> Tensor:
        """As `score`, but a known answer whose edge shows in the context is scored again without it."""
        whole = self.sequences(evidence, entities, relations)
        with self._precision():
            queries = self.network.tail_queries(whole)
        scores = self._answers.scores(queries, relations)
        rows, answers = _showing_answers(whole, evidence, entities, relations)
        if len(rows):
            queries = self._queries(evidence, entities[rows], relations[rows], answers)
            rows_at, answers_at = as_index(rows, scores.device), as_index(answers, scores.device)
            logits = (queries * self._answers.vectors[answers_at]).sum(dim=1)
            scores[rows_at, answers_at] = logits.masked_fill(scores[rows_at, answers_at].isinf(), -torch.inf)
        return scores

    @torch.no_grad()
    def score_relations(self, evidence: Graph, heads: Ints, tails: Ints) -> Tensor:
        contexts = self.contexts(evidence)
        return self._in_passes(
            len(heads), lambda rows: self.network.relation_logits(contexts, heads[rows], tails[rows])
        )

    def sequences(
        self, evidence: Graph, entities: Ints, relations: Ints, answers: Ints | None = None
    ) -> Sequences:
        """What is read for each query. With `answers`, a query's edge to its answer is left out."""
        hidden = None
        if answers is not None:
            rows = np.flatnonzero(
                evidence.adjacency.contains(np.column_stack([entities, relations, answers]))
            )
            hidden = Hidden(rows, relations[rows], answers[rows])
        return tail_sequences(
            self.contexts(evidence), entities, relations, self.network.tokens.budget, hidden
        )

    def _queries(
        self, evidence: Graph, entities: Ints, relations: Ints, answers: Ints | None = None
    ) -> Tensor:
        def read(rows: slice) -> Tensor:
            left_out = None if answers is None else answers[rows]
            return self.network.tail_queries(
                self.sequences(evidence, entities[rows], relations[rows], left_out)
            )

        return self._in_passes(len(entities), read)

    def _in_passes(self, count: int, read: Callable[[slice], Tensor]) -> Tensor:
        with self._precision():
            return torch.cat(list(BatchLimit(_SEQUENCES_PER_PASS).over(count, read))).float()

    def _precision(self) -> AbstractContextManager[object]:
        # float16 is eight times as exact as bfloat16, and nothing here needs the latter's range.
        return mixed_precision(self._answers.vectors.device, torch.float16)

    def to_arrays(self) -> Arrays:
        state, tokens = self.network.state_dict(), self.network.tokens
        arrays = dict(quantise(state.pop(_ANSWERS)), shape=np.array(astuple(self.network.bert.shape)))
        if isinstance(tokens, WordPieces):
            arrays["tokenizer"] = np.frombuffer(tokens.tokenizer.to_str().encode(), np.uint8)
        return arrays | dict(state_arrays(state, _NETWORK))

    @classmethod
    def from_arrays(
        cls, arrays: Arrays, graph: Graph, settings: MucosSettings, *, device: torch.device
    ) -> "MucosRanker":
        tokenizer = Tokenizer.from_buffer(arrays["tokenizer"].tobytes()) if settings.word_pieces else None
        network = Network(graph, settings, BertShape(*arrays["shape"].tolist()), tokenizer)
        network.load_state_dict(state_from(arrays, _NETWORK) | {_ANSWERS: dequantise(arrays, device)})
        return cls(network.to(device).eval(), graph, settings)


def _showing_answers(read: Sequences, evidence: Graph, entities: Ints, relations: Ints) -> tuple[Ints, Ints]:
    """(query, known answer) for each edge without which the query's sequence would differ."""
    by_own_relation = read.links[np.arange(len(read.rows)), relations[read.rows]]
    sampled = by_own_relation & (read.roles == Role.HEAD_NEIGHBOUR)
    # An only answer shows even when it is not sampled, by putting its relation in the context.
    only = np.flatnonzero(evidence.adjacency.counts[entities, relations] == 1)
    _, only_answers = evidence.adjacency.answers(entities[only], relations[only])
    return np.r_[read.rows[sampled], only], np.r_[read.symbols[sampled], only_answers]
