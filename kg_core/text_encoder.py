"""The frozen sentence encoder, with a cache on disk."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, Transformer
from transformers.utils import logging

from kg_core.archive import ArchiveError, read_archive, write_archive
from kg_core.arrays import Floats, Ints
from kg_core.device import CPU, mixed_precision
from kg_core.errors import UserError
from kg_core.locations import home
from kg_core.memory import BatchLimit
from kg_core.progress import Progress, silent

_BATCH_ON_CPU, _BATCH_ON_GPU = 32, 512  # a CPU is fastest while a batch fits in its cache
_TEXTS_PER_SHARD = 8192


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
            found |= {key: vector.copy() for key, vector in stored if key in wanted}
    if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in found}:
        fresh = list(new)
        # A shard at a time, so that a run that is stopped loses little.
        for rows, vectors in _encode(list(new.values()), model, device, progress):
            shard = [fresh[row] for row in rows]
            arrays = {
                "keys": np.frombuffer(b"".join(shard), np.uint8).reshape(len(shard), -1),
                "vectors": vectors,
            }
            write_archive(
                folder / f"{_key(b''.join(shard).hex()).hex()}.safetensors", arrays, {"model": model}
            )
            found |= dict(zip(shard, vectors, strict=True))
    return np.stack([found[key] for key in keys])


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def _encode(
    texts: list[str], model: str, device: torch.device, progress: Progress
) -> Iterator[tuple[Ints, Floats]]:
    encoder = _load_encoder(model, device)
    # Texts of like length share a batch, so little time goes on padding.
    lengths = [
        len(tokens)
        for start in range(0, len(texts), _TEXTS_PER_SHARD)
        for tokens in encoder.tokenizer(texts[start : start + _TEXTS_PER_SHARD])["input_ids"]
    ]
    order = np.argsort(lengths, kind="stable")
    limit = BatchLimit(_BATCH_ON_CPU if device == CPU else _BATCH_ON_GPU)

    def encode(shard: Ints, before: int, rows: slice) -> Floats:
        batch = [texts[row] for row in shard[rows]]
        with _precision(device):
            vectors = encoder.encode(batch, batch_size=len(batch), show_progress_bar=False)
        progress("Embedding text", before + rows.stop, len(texts))
        return vectors

    for first in range(0, len(texts), _TEXTS_PER_SHARD):
        shard = order[first : first + _TEXTS_PER_SHARD]
        yield (
            shard,
            np.concatenate(list(limit.over(len(shard), partial(encode, shard, first)))).astype(np.float16),
        )


def _precision(device: torch.device) -> AbstractContextManager[object]:
    """The frozen encoder also uses bfloat16 on a processor that has instructions for it."""
    if device == CPU and torch.cpu.get_capabilities().get("avx512_bf16"):
        return torch.autocast("cpu", dtype=torch.bfloat16)
    return mixed_precision(device, torch.bfloat16)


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
