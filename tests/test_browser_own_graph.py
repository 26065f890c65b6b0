"""Importing and training in Chromium, and several visitors at once."""

import socket
from urllib.parse import urlsplit

import browsing
import networkx as nx
import pandas as pd
import psutil
import pytest
import toy
from browsing import cells, download, open_page, picture, press, settle, type_in
from playwright.sync_api import expect

from klar_explorer import Explorer, preview_import
from klar_explorer.training.plan import plan_training
from klar_explorer.training.trainer import train

pytestmark = pytest.mark.skipif(not browsing.AVAILABLE, reason="needs Chromium on PATH")

ROWS = toy.edge_table()
MARKUP = (
    "=1+1 <img src=x onerror=\"window.ran=1\"><script>window.ran=1</script> **b** ![i](x) [a](y) 'q' $x$ href"
)


@pytest.fixture
def address(empty_home, tiny_models, tmp_path):
    with browsing.served(tmp_path) as running:
        yield running


def test_import_train_cancel_resume_and_explore(browser_page, address, tmp_path):
    page = browser_page
    ROWS.set_axis(["Von", "Art", "Nach"], axis=1).to_csv(tmp_path / "lab.csv", sep=";", index=False)
    page.goto(address)
    open_page(page, "Your graph")
    page.locator("input[type=file]").first.set_input_files(tmp_path / "lab.csv")
    expect(page.get_by_text("is this a header or a link?")).to_be_visible()
    page.get_by_text("Columns and bad rows", exact=True).click()
    page.get_by_text("Yes", exact=True).click()
    expect(page.get_by_text(f"{len(ROWS)} links")).to_be_visible()
    phrases = page.get_by_test_id("stDataFrame").last
    phrases.click(position={"x": 330, "y": 53})
    page.keyboard.press("Enter")
    page.locator(".gdg-input").fill("goes with")
    page.keyboard.press("Enter")
    settle(page)
    press(page, "Store this graph")
    expect(page.get_by_text("It has no trained model yet")).to_be_visible()
    assert "goes with" in vars(Explorer.open("my-graph").graph.relations[0]).values()

    open_page(page, "Explore")
    press(page, "Train it")
    expect(page.get_by_text("It has no trained model yet")).to_be_visible()
    press(page, "Train")
    expect(page.get_by_text("left in this stage")).to_be_visible()
    expect(page.locator(".js-plotly-plot .point").first).to_be_attached()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Resume it").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    link = page.url
    page.goto(f"{address}?q=Actos")  # the app stays usable, and the run needs no tab
    expect(page.get_by_role("heading", name="Why")).to_be_visible()
    page.goto(link)
    expect(page.get_by_text("popularity alone put")).to_be_visible(timeout=240_000)
    page.get_by_role("link", name="Explore this graph").click()
    type_in(page, "Disease, drug or gene", "D00")
    best = Explorer.open("my-graph").predict("D00", relation="associates")
    expect(page.get_by_role("heading", name=f"Why {best['candidate_name'][0]}?")).to_be_visible()
    assert best["model"][0] == "consensus"
    page.goto("about:blank")


def test_names_types_and_relations_with_markup_stay_text(browser_page, address, tmp_path):
    page = browser_page
    edges = ROWS.assign(
        relation=ROWS["relation"] + " <b>r</b> *r*", head_type="<i>t</i> *t*", tail_type="<i>t</i> *t*"
    )
    edges.assign(**{end: MARKUP + " " + ROWS[end] for end in ("head", "tail")}).to_csv(
        tmp_path / "e.csv", index=False
    )
    preview_import(tmp_path / "e.csv", name="odd").save()
    train(toy.with_steps(plan_training("odd"), 2))

    def assert_inert():
        settle(page)
        main = page.get_by_test_id("stMain")
        assert main.locator("img, script, a[href$='y'], .katex, .vis-tooltip *").count() == 0
        assert not set(main.locator("b, i, em, strong, tspan[style*=font]").all_text_contents()) & set("brt")
        assert page.evaluate("window.ran") is None

    page.goto(f"{address}?graph=odd")
    expect(page.get_by_role("heading", name="Why")).to_be_visible()
    assert MARKUP in page.get_by_role("heading", name="Why").inner_text().replace("\u2060", "")
    expect(cells(page.get_by_test_id("stDataFrame").first).filter(has_text=MARKUP).first).to_be_attached()
    node = picture(page).evaluate("canvas => canvas.network.body.nodeIndices[1]")
    picture(page).hover(position=picture(page).evaluate(browsing.POSITION, [node, node, 0]))
    expect(page.locator(".vis-tooltip")).to_contain_text(MARKUP)
    assert_inert()
    table = page.get_by_test_id("stDataFrame").first
    table.hover()
    expect(table.get_by_label("Search")).to_be_visible()
    expect(table.get_by_label("Download as CSV")).to_be_hidden()  # Streamlit's own would not guard formulas
    assert (
        pd.read_csv(download(page, "Export", "CSV").path())["candidate_name"]
        .str.startswith(f"'{MARKUP}")
        .all()
    )
    sheet = pd.read_excel(download(page, "Export", "Excel").path(), engine="openpyxl")
    assert sheet["candidate_name"].str.startswith(MARKUP).all()
    network = nx.read_graphml(download(page, "Export", "Network for Cytoscape").path())
    assert all(name.startswith(MARKUP) for _, name in network.nodes(data="name"))
    download(page, "Export", "Report, HTML").save_as(tmp_path / "report.html")
    for title in ("Explain a link", "Expert routing", "Lists", "Model quality"):
        open_page(page, title)
        assert_inert()
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("h1")).to_contain_text(MARKUP)
    assert page.locator("script").count() == 0 and page.locator("img").count() == 1


def test_eight_visitors_on_eight_graphs_get_their_own_answers(browser_page, address, tmp_path):
    expected = {}
    for number in range(8):
        name = f"lab{number}"
        edges = ROWS[["head", "tail"]].sample(200, random_state=number) + f"-{name}"
        edges.to_csv(tmp_path / "e.csv", index=False)
        preview_import(tmp_path / "e.csv", name=name).save()
        train(plan_training(name, model="paths"))
        explorer = Explorer.open(name)
        expected[name] = explorer.predict(explorer.source.example)["candidate_name"][0]
    visitors = {name: browser_page.context.browser.new_page() for name in expected}
    for name, visitor in visitors.items():
        visitor.goto(f"{address}?graph={name}", wait_until="commit")
    for name, visitor in visitors.items():
        expect(visitor.get_by_role("heading", name=f"Why {expected[name]}?")).to_be_visible()
    # More graphs than are kept open, so each of these clicks may have to open its graph again.
    for visitor in visitors.values():
        visitor.get_by_role("link", name="Explain it in full").dispatch_event("click")
    for name, visitor in visitors.items():
        expect(visitor.get_by_role("heading", name=f"-{name} and {expected[name]}")).to_be_visible()

    (server,) = [
        own
        for own in psutil.Process().children()
        if f"--server.port={urlsplit(address).port}" in own.cmdline()
    ]
    sockets = [own for own in server.net_connections() if own.type == socket.SOCK_STREAM]
    assert {end.ip for own in sockets for end in (own.laddr, own.raddr) if end} == {"127.0.0.1"}
