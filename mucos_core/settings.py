"""MuCoS's hyperparameters. docs/method.md says which are the paper's."""

from dataclasses import dataclass

from kg_core.vectors import DEFAULT_TEXT_ENCODER


@dataclass(frozen=True, kw_only=True)
class MucosSettings:
    bert: str = "google/bert_uncased_L-2_H-128_A-2"
    word_pieces: bool = False  # spell names out, in place of one token for each entity
    text_encoder: str = DEFAULT_TEXT_ENCODER  # an entity's one token starts from its name's embedding
    max_tokens: int = 128

    sampled: bool = True  # without sampling it is CAB-KGC
    entity_context: int = 15
    relation_context: int = 10

    filtered_loss: bool = True  # a query's other training answers are left out of its softmax
    max_rivals: int | None = None  # in a softmax; past that many of one kind, they are sampled
    sibling_share: float = 0.2  # of a query's other answers, hidden and predicted along with the drawn one
    pair_share: float = 0.15  # pairs asked as (h, ?, t), for each link in a batch
    self_dropout: float = 0.5  # how often an entity's one token is read as if it had never been seen
    dropout: float = 0.0
    penalty: float = 0.05  # on the size of the vectors whose product is a tail's logit
    embedding_rate: float = 0.02
    learning_rate: float = 0.001
    adam_beta2: float = 0.99
