import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from kg_core import text_encoder
from kg_core.errors import UserError
from kg_core.text_encoder import embed_texts

CPU = torch.device("cpu")
TEXTS = ["A long sentence, which makes the others need padding.", "Short.", "Of middling length."]


def test_a_text_is_the_mean_over_its_own_tokens(tiny_encoder, empty_home):
    tokenizer, model = AutoTokenizer.from_pretrained(tiny_encoder), AutoModel.from_pretrained(tiny_encoder)
    with torch.no_grad():
        alone = [
            model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].mean(dim=0) for text in TEXTS
        ]
    # Loose enough for a processor that works in bfloat16.
    np.testing.assert_allclose(embed_texts(TEXTS, model=tiny_encoder, device=CPU), np.stack(alone), atol=2e-2)


def test_the_same_texts_are_embedded_once(tiny_encoder, empty_home, monkeypatch):
    first = embed_texts(TEXTS[:2], model=tiny_encoder, device=CPU)
    second = embed_texts(TEXTS[1:], model=tiny_encoder, device=CPU)
    monkeypatch.delattr(text_encoder, "_load_encoder")
    again = embed_texts([TEXTS[2], TEXTS[0], TEXTS[1], TEXTS[0]], model=tiny_encoder, device=CPU)
    np.testing.assert_array_equal(again, [second[1], first[0], first[1], first[0]])


def test_an_encoder_that_cannot_be_loaded_is_named(tmp_path):
    with pytest.raises(UserError, match="could not be loaded"):
        embed_texts(TEXTS, model=str(tmp_path), device=CPU)
