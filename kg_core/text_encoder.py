"""The frozen sentence encoder, with a cache on disk."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, Transformer
from transformers.utils import logging

from kg_core.archive import ArchiveError, read_archive, write_archive
from kg_core.arrays import Floats
from kg_core.errors import UserError
from kg_core.locations import home
from kg_core.progress import Progress, silent

_TEXTS_PER_REPORT = 512


def embed_texts(
    texts: Sequence[str], *, model: str, device: torch.device, progress: Progress = silent
) -> Floats:
    """The mean of the encoder's outputs over each text's tokens: [text, width]."""
    digest = hashlib.sha256(json.dumps([model, texts]).encode()).hexdigest()
    cache = home() / "cache" / "text" / f"{digest}.safetensors"
    with suppress(FileNotFoundError, ArchiveError):
        return read_archive(cache)[0]["vectors"]
    encoder = _load_encoder(model, device)
    # Texts of like length share a batch, so little time goes on padding.
    order = np.argsort([len(tokens) for tokens in encoder.tokenizer(list(texts))["input_ids"]], kind="stable")
    vectors = np.empty((len(texts), encoder.get_embedding_dimension()), dtype=np.float16)
    for start in range(0, len(texts), _TEXTS_PER_REPORT):
        rows = order[start : start + _TEXTS_PER_REPORT]
        vectors[rows] = encoder.encode([texts[row] for row in rows], show_progress_bar=False)
        progress("Embedding walks", start + len(rows), len(texts))
    write_archive(cache, {"vectors": vectors}, {"model": model})
    return vectors


def _load_encoder(model: str, device: torch.device) -> SentenceTransformer:
    logging.disable_progress_bar()
    try:
        transformer = Transformer(model, model_kwargs={"dtype": torch.float32})
    except (OSError, ValueError) as error:
        raise UserError(
            f"The text encoder {model} could not be loaded: training needs to download it once from "
            "huggingface.co, or to be given its folder with --text-encoder."
        ) from error
    # Not the model's own pooling, which for Qwen3 is the last token.
    pooling = Pooling(transformer.get_embedding_dimension(), pooling_mode="mean")
    return SentenceTransformer(modules=[transformer, pooling], device=str(device))
