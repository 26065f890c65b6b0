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
    np.testing.assert_allclose(embed_texts(TEXTS, model=tiny_encoder, device=CPU), np.stack(alone), atol=2e-3)


def test_the_same_texts_are_embedded_once(tiny_encoder, empty_home, monkeypatch):
    first = embed_texts(TEXTS, model=tiny_encoder, device=CPU)
    assert not np.array_equal(embed_texts(TEXTS[::-1], model=tiny_encoder, device=CPU), first)
    monkeypatch.delattr(text_encoder, "_load_encoder")
    np.testing.assert_array_equal(embed_texts(TEXTS, model=tiny_encoder, device=CPU), first)


def test_an_encoder_that_cannot_be_loaded_is_named(tmp_path):
    with pytest.raises(UserError, match="could not be loaded"):
        embed_texts(TEXTS, model=str(tmp_path), device=CPU)
