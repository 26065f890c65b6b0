"""A new network, started from a pretrained BERT."""

from collections.abc import Callable

import torch
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer, BertModel
from transformers.utils import logging

from kg_core.arrays import Floats
from kg_core.errors import UserError
from kg_core.graph import Graph
from mucos_core.bert import BertShape
from mucos_core.network import Network
from mucos_core.settings import MucosSettings
from mucos_core.word_pieces import WordPieces


def pretrained_network(graph: Graph, settings: MucosSettings, embed_names: Callable[[], Floats]) -> Network:
    bert, tokenizer = _load(settings.bert)
    config = bert.config
    shape = BertShape(
        config.num_hidden_layers, config.hidden_size, config.num_attention_heads, config.intermediate_size
    )
    network = Network(graph, settings, shape, tokenizer if settings.word_pieces else None)
    network.bert.take_weights(bert)
    network.tokens.start_from(bert.embeddings if isinstance(network.tokens, WordPieces) else embed_names())
    return network


def _load(name: str) -> tuple[BertModel, Tokenizer]:
    logging.disable_progress_bar()
    logging.set_verbosity_error()  # it would list the pretraining heads that go unused
    try:
        bert = AutoModel.from_pretrained(name, dtype=torch.float32, use_safetensors=True)
        tokenizer = AutoTokenizer.from_pretrained(name).backend_tokenizer
    except (OSError, ValueError) as error:
        raise UserError(
            f"The BERT model {name} could not be loaded: training needs to download it once from "
            "huggingface.co, or to be given its folder with --bert."
        ) from error
    if not isinstance(bert, BertModel) or bert.config.hidden_act != "gelu":
        raise UserError(f"{name} is not the kind of model that MuCoS reads with: it needs a BERT with GELU.")
    tokenizer.no_padding()
    return bert, tokenizer
