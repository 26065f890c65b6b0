"""BERT with its two classification heads."""

from functools import cached_property

from tokenizers import Tokenizer
from torch import Tensor, nn

from kg_core.arrays import Ints
from kg_core.graph import Graph
from kg_core.types_baseline import TypesRanker
from mucos_core.bert import Bert, BertShape
from mucos_core.contexts import Contexts
from mucos_core.entity_tokens import EntityTokens
from mucos_core.sequences import Sequences, pair_sequences
from mucos_core.settings import MucosSettings
from mucos_core.word_pieces import WordPieces


class Network(nn.Module):
    """P(t | h, r) = softmax(W BERT(h, H, r, R)) and P(r | h, t) = softmax(W BERT(h, H, t, T))."""

    def __init__(
        self, graph: Graph, settings: MucosSettings, shape: BertShape, tokenizer: Tokenizer | None
    ) -> None:
        super().__init__()
        self.tokens = (
            WordPieces(graph, settings, shape.width, tokenizer)
            if tokenizer
            else EntityTokens(graph, settings, shape.width)
        )
        self.bert = Bert(shape, dropout=settings.dropout)
        self.tail_head = nn.Linear(self.tokens.pooled_width, shape.width)
        self.relation_head = nn.Linear(self.tokens.pooled_width, graph.directed_count)
        nn.init.zeros_(self.relation_head.weight)
        nn.init.zeros_(self.relation_head.bias)
        self._graph = graph

    @cached_property
    def types(self) -> TypesRanker:
        """Counted on first use, since it reads every edge and ranking tails does not need it."""
        return TypesRanker(self._graph)

    def tail_queries(self, sequences: Sequences) -> Tensor:
        """[sequence, width], whose product with `tokens.answers` is the logits."""
        return self.tail_head(self._pooled(sequences))

    def relation_logits(self, contexts: Contexts, heads: Ints, tails: Ints) -> Tensor:
        """[pair, directed relation]. The head learns what the two types alone do not say."""
        learned = self.relation_head(self._pooled(pair_sequences(contexts, heads, tails, self.tokens.budget)))
        return learned + self.types.score_relations(contexts.graph, heads, tails).to(learned.device)

    def _pooled(self, sequences: Sequences) -> Tensor:
        return self.tokens.pool(self.bert(self.tokens(sequences)))
