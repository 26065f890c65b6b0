import os
import string
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import toy
from browsing import watched_page
from hypothesis import settings
from servers import FileServer

from kg_core.catalogue import SOURCES
from kg_core.path_fitting import PathSettings
from klar_explorer import Explorer
from klar_explorer.cli import main
from klar_explorer.training.plan import plan_training
from klar_explorer.training.trainer import train

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


def pytest_configure():
    """The two workers, which inherit this, would otherwise fight over the cores."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test sees the user's own data, and the toy graph is in the catalogue."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KLAR_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("PYSTOW_HOME", str(tmp_path_factory.mktemp("pykeen")))
        patch.setenv("KLAR_DEVICE", "cpu")
        patch.delenv("KLAR_DATA", raising=False)
        # AppTest starts every run as a cold server would, which drops a click. The browser tests cover that.
        patch.setattr("streamlit.runtime.pages_manager.PagesManager.is_pages_directory_enabled", False)
        patch.setitem(SOURCES, "toy", toy.SOURCE)
        yield


@pytest.fixture
def empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("KLAR_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def shared_home(tmp_path_factory):
    return tmp_path_factory.mktemp("shared_home")


@pytest.fixture
def shared_data(shared_home, monkeypatch):
    """The public graphs, where a copy lies beside the checkout."""
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the public graphs in ../shared/data")
    monkeypatch.setenv("KLAR_HOME", str(shared_home))
    monkeypatch.setenv("KLAR_DATA", str(SHARED_DATA))
    return SHARED_DATA


@pytest.fixture
def server():
    with FileServer() as running:
        yield running


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A folder holding a small, random Qwen3 that pads on the left and ends each text with the pad token."""
    import torch
    from tokenizers import Tokenizer, models, processors
    from transformers import PreTrainedTokenizerFast, Qwen3Config, Qwen3Model

    folder = tmp_path_factory.mktemp("encoder")
    vocabulary = {token: index for index, token in enumerate(["<end>", *string.printable])}
    letters = Tokenizer(models.BPE(vocabulary, merges=[]))
    letters.post_processor = processors.TemplateProcessing(single="$A <end>", special_tokens=[("<end>", 0)])
    PreTrainedTokenizerFast(tokenizer_object=letters, pad_token="<end>", padding_side="left").save_pretrained(
        folder
    )
    config = Qwen3Config(
        vocab_size=len(vocabulary),
        hidden_size=16,
        intermediate_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        num_key_value_heads=1,
        head_dim=8,
        max_position_embeddings=2048,
    )
    torch.manual_seed(0)
    Qwen3Model(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A folder holding a small, random BERT that spells everything letter by letter."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("bert")
    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}).save_pretrained(folder)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=16,
        intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        initializer_range=0.1,
    )
    torch.manual_seed(0)
    BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def tiny_models(tiny_encoder, tiny_bert, monkeypatch):
    """Training, in this process or another, downloads nothing."""
    monkeypatch.setenv("KLAR_TEXT_ENCODER", tiny_encoder)
    monkeypatch.setenv("KLAR_BERT", tiny_bert)


@pytest.fixture(scope="session")
def toy_plan(isolated, tiny_encoder, tiny_bert):
    plan = plan_training("toy", text_encoder=tiny_encoder, bert=tiny_bert)
    recipe = replace(
        plan.recipe,
        klar=replace(plan.recipe.klar, width=32),
        complex=replace(plan.recipe.complex, width=32),
        paths=PathSettings(metapaths=(10, 6), mined_links=(24, 24), description_folds=2),
    )
    return toy.with_steps(replace(plan, recipe=recipe, models=(*plan.models, "complex")), 120, check=30)


@pytest.fixture(scope="session")
def trained(toy_plan):
    """An Explorer on the toy graph, after training every model."""
    train(toy_plan)
    return Explorer.open("toy")


@pytest.fixture(scope="session")
def starter(isolated):
    return Explorer.open("starter")


@pytest.fixture
def klar(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["klar", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def browser_page():
    with watched_page() as page:
        yield page
