"""The frozen sentence encoder, with a cache on disk."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, Transformer
from transformers.utils import logging

from kg_core.archive import ArchiveError, read_archive, write_archive
from kg_core.arrays import Floats
from kg_core.device import mixed_precision
from kg_core.errors import UserError
from kg_core.locations import home
from kg_core.progress import Progress, silent

_TEXTS_PER_REPORT = 512


def embed_texts(
    texts: Sequence[str], *, model: str, device: torch.device, progress: Progress = silent
) -> Floats:
    """The mean of the encoder's outputs over each text's tokens: [text, width].

    Texts are cached one by one, so a graph that has changed a little is quick to embed again.
    """
    folder = home() / "cache" / "text" / _key(model).hex()
    keys = [_key(text) for text in texts]
    wanted = set(keys)
    found: dict[bytes, Floats] = {}
    for path in sorted(folder.glob("*.safetensors")):
        with suppress(ArchiveError):
            arrays = read_archive(path)[0]
            stored = zip(map(bytes, arrays["keys"]), arrays["vectors"], strict=True)
            found |= {key: vector for key, vector in stored if key in wanted}
    if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in found}:
        vectors, joined = _encode(list(new.values()), model, device, progress), b"".join(new)
        arrays = {"keys": np.frombuffer(joined, np.uint8).reshape(len(new), -1), "vectors": vectors}
        write_archive(folder / f"{_key(joined.hex()).hex()}.safetensors", arrays, {"model": model})
        found |= dict(zip(new, vectors, strict=True))
    return np.stack([found[key] for key in keys])


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def _encode(texts: list[str], model: str, device: torch.device, progress: Progress) -> Floats:
    encoder = _load_encoder(model, device)
    # Texts of like length share a batch, so little time goes on padding.
    order = np.argsort([len(tokens) for tokens in encoder.tokenizer(texts)["input_ids"]], kind="stable")
    vectors = np.empty((len(texts), encoder.get_embedding_dimension()), dtype=np.float16)
    for start in range(0, len(texts), _TEXTS_PER_REPORT):
        rows = order[start : start + _TEXTS_PER_REPORT]
        with mixed_precision(device):
            vectors[rows] = encoder.encode([texts[row] for row in rows], show_progress_bar=False)
        progress("Embedding text", start + len(rows), len(texts))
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
