"""The manual's examples, run as they are written, and its links."""

import importlib
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
import toy
import typer

from kg_core.locations import home

ROOT = Path(__file__).resolve().parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def commands(text):
    lines = [line for block in blocks(text, "sh") for line in block.splitlines()]
    words = [shlex.split(own, comments=True) for line in lines for own in line.split("&&")]
    return [own[1:] for own in words if own[:1] == ["klar"]]


def pages_with(examples):
    return pytest.mark.parametrize(
        "text", [pytest.param(text, id=path.name) for path, text in sorted(PAGES.items()) if examples(text)]
    )


@pytest.fixture
def readers_folder(starter, tiny_models, tmp_path, monkeypatch):
    """A new KLAR_HOME, and the files that the examples take the reader to have."""
    shutil.copytree(home() / "cache" / "graphs", tmp_path / "home" / "cache" / "graphs")
    monkeypatch.setenv("KLAR_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    entities = toy.clustered_graph().entities
    toy.edge_table().to_csv("edges.csv", index=False)
    nodes = pd.DataFrame({"id": entities.ids, "name": entities.ids, "type": entities.kinds})
    nodes.replace({"name": {"D00": "my disease"}}).to_csv("nodes.csv", index=False)
    binding = toy.edge_table().query("relation == 'binds'")
    hits = pd.DataFrame({"Compound": binding["head"], "Dose": 10, "Hit": binding["tail"]})
    hits.to_csv("hits.tsv", sep="\t", index=False)
    screen = pd.DataFrame([["metformin", "targets", "PPARG"]], columns=["head", "relation", "tail"])
    screen.to_excel("screen.xlsx", index=False)
    pd.DataFrame({"Gene": ["AGTR1", "MMP2"]}).to_excel("my_genes.xlsx", index=False)
    Path("diseases.csv").write_text("Disease\nMarfan syndrome\nCystic fibrosis\n")
    return tmp_path


@pages_with(commands)
def test_the_commands_run(text, readers_folder, klar, monkeypatch):
    monkeypatch.setattr("streamlit.web.cli._main_run", lambda *_, **__: None)  # the browser tests serve it
    for arguments in commands(text):
        if "hetionet" not in arguments:
            code, _, errors = klar(*arguments)
            assert code == 0, f"klar {shlex.join(arguments)}: {errors}"


def test_the_commands_on_hetionet_run(shared_data, klar, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = [own for text in PAGES.values() for own in commands(text) if "hetionet" in own]
    assert found and [own for own in found if klar(*own)[0]] == []


@pages_with(lambda text: blocks(text, "python"))
def test_the_python_runs(text, readers_folder):
    names = {}
    for block in blocks(text, "python"):
        exec(block, names)


def test_the_benchmarks_take_the_options_that_are_given():
    found = re.findall(r"python -m (benchmarks\.\w+)([^`#\n\[]*)", "\n".join(PAGES.values()))
    assert found
    for name, arguments in found:
        module = importlib.import_module(name + ".__main__" * (ROOT / name.replace(".", "/")).is_dir())
        app = typer.Typer()
        app.command()(module.main)
        assert typer.main.get_command(app).make_context(name, shlex.split(arguments)).args == []


@pages_with(str)
def test_each_link_leads_to_a_file_and_a_heading(text):
    (page,) = (path for path in PAGES if PAGES[path] == text)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        path = (page.parent / target).resolve() if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", PAGES[path], re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", own).lower().replace(" ", "-") for own in headings]
