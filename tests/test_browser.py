"""Each page's main flow, on the real server in a real Chromium."""

import io
import re
from contextlib import closing
from datetime import date
from http.client import HTTPConnection
from urllib.parse import urlsplit

import browsing
import pandas as pd
import pytest
from browsing import cells, click_in_picture, download, open_page, picture, press, settle, tick_row, type_in
from playwright.sync_api import expect

from klar_explorer.exports.tables import to_csv_file

pytestmark = pytest.mark.skipif(not browsing.AVAILABLE, reason="needs Chromium on PATH")

SEARCH = "Disease, drug or gene"
COUNT_RED_PIXELS = """canvas => {
    const data = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
    return data.filter((red, i) => i % 4 == 0 && red > 190 && data[i + 1] < 60 && data[i + 2] < 60).length;
}"""


@pytest.fixture(scope="module")
def address(starter, tmp_path_factory):
    with browsing.served(tmp_path_factory.mktemp("elsewhere")) as running:
        yield running


def heading(page, text):
    return page.get_by_role("heading", name=text)


def tables(page):
    return page.get_by_test_id("stDataFrame").locator("visible=true")


def test_pick_a_disease_see_its_graph_and_download_the_ranking(browser_page, address, starter):
    page, table = browser_page, starter.predict("Cystic fibrosis", kind="gene")
    page.goto(address)
    expect(page.get_by_text("This is a worked example")).to_be_visible()
    page.get_by_label(SEARCH).fill("cystic fibrsis")
    page.get_by_text("Cystic fibrosis (disease)", exact=True).click()
    expect(heading(page, f"Why {table['candidate_name'][0]}?")).to_be_visible()

    tick_row(tables(page).first, 2)
    expect(heading(page, f"Why {table['candidate_name'][2]}?")).to_be_visible()
    network = page.get_by_label(f"with {table['candidate_name'][2]} selected").and_(picture(page))
    assert 10 < int(network.get_attribute("data-drawn")) <= 60
    assert network.locator("canvas").first.evaluate(COUNT_RED_PIXELS) > 500
    expect(page.get_by_text("Routing weight").last).to_be_visible()

    file = download(page, "Export", "CSV")
    assert file.path().read_bytes() == to_csv_file(table)
    assert (
        file.suggested_filename == f"starter_Cystic-fibrosis_gene_{table['checkpoint'][0]}_{date.today()}.csv"
    )


def test_a_click_selects_and_a_second_explores(browser_page, address, starter):
    page, ranking = browser_page, starter.rank("Marfan syndrome")
    second, last = ranking.shown[[1, 7]].tolist()
    names = starter.graph.entities.names
    page.goto(address)
    expect(heading(page, "Why")).to_be_visible()
    click_in_picture(page, ranking.entity, last, share=0.85)  # its red link
    expect(heading(page, f"Why {names[last]}?")).to_be_visible()
    click_in_picture(page, second)
    expect(heading(page, f"Why {names[second]}?")).to_be_visible()
    tick_row(tables(page).first, 0)
    expect(heading(page, f"Why {names[ranking.shown[0]]}?")).to_be_visible()
    click_in_picture(page, second)
    click_in_picture(page, second)
    expect(page.get_by_label(SEARCH)).to_have_value(names[second])
    expect(page.get_by_text("Which drugs may target it?")).to_be_visible()


def test_the_address_reopens_the_whole_view_on_a_cold_server(browser_page, address, starter, tmp_path):
    page, genes = browser_page, ["PPARG", "AGTR1", "MMP2", "ACE", "LOX", "nope"]
    (tmp_path / "genes.csv").write_text("Gene,fold\n" + "".join(f"{gene},2.5\n" for gene in genes))
    page.goto(f"{address}?q=Marfan+syndrome")
    page.get_by_text("Specific to this query").click()
    press(page, "Filter")
    page.locator("input[type=file]").set_input_files(tmp_path / "genes.csv")
    expect(page.get_by_text("5 of 6 names matched")).to_be_visible()
    page.get_by_text("Only genes that a drug targets").click()
    page.keyboard.press("Escape")
    settle(page)
    table = starter.listing("Marfan syndrome", order="specific", among=genes, targeted=True).table
    tick_row(tables(page).first, 1)
    # The view also survives a visit to another page.
    open_page(page, "Model quality")
    open_page(page, "Explore")
    expect(heading(page, f"Why {table['candidate_name'][1]}?")).to_be_visible()
    link = urlsplit(page.url)
    with browsing.served(tmp_path) as cold:
        page.goto(f"{cold}/?{link.query}")
        expect(heading(page, f"Why {table['candidate_name'][1]}?")).to_be_visible()
        expect(page.get_by_text("not a treatment").first).to_be_visible()
        assert download(page, "Export", "CSV").path().read_bytes() == to_csv_file(table)
        page.goto("about:blank")


def test_explain_opens_by_a_deep_link_on_a_cold_server(browser_page, starter, tmp_path):
    page, explanation = browser_page, starter.explain("Marfan syndrome", "TGFB2")
    with browsing.served(tmp_path) as cold:
        page.goto(f"{cold}/explain?q=Marfan+syndrome&to=TGFB2")
        expect(heading(page, "MuCoS's second opinion")).to_be_visible()
        ranks = page.get_by_test_id("stMetricValue")
        expect(ranks).to_have_text([f"{rank:,}" for rank in explanation.ranks.values()])
        expect(picture(page)).to_have_attribute("aria-label", "5 paths between the pair")
        tick_row(tables(page).first, 6)
        expect(picture(page)).to_have_attribute("aria-label", "6 paths between the pair")
        type_in(page, "Only paths through", "FBN1")
        expect(picture(page)).to_have_attribute("aria-label", "1 path between the pair")
        expect(page.get_by_role("link", name="Search PubMed")).to_have_attribute(
            "href", explanation.pubmed_search
        )
        expect(cells(tables(page)).filter(has_text="release 2025-01-16").first).to_be_attached()
        assert b"TGFB2" in download(page, "Export the picture", "Picture, SVG").path().read_bytes()
        page.goto("about:blank")


def test_star_note_export_and_explain_in_full(browser_page, address, starter):
    page, name = browser_page, starter.predict("Actos")["candidate_name"][1]
    page.goto(f"{address}?q=Actos")
    expect(heading(page, "Why")).to_be_visible()
    tick_row(tables(page).first, 1)
    press(page, "Add to my shortlist")
    type_in(page, "Note", "=try <b>this</b>")
    page.reload()
    page.get_by_text("My shortlist (1)").click()
    sheet = pd.read_excel(download(page, "Export the shortlist", "Excel").path(), engine="openpyxl")
    assert sheet[["candidate_name", "rank", "note"]].to_numpy().tolist() == [[name, 2, "=try <b>this</b>"]]
    page.get_by_role("link", name="Explain it in full").click()
    expect(heading(page, f"pioglitazone and {name}")).to_be_visible()
    expect(page).to_have_url(re.compile(f"to={name}"))
    expect(page.get_by_role("textbox", name="Note")).to_have_value("=try <b>this</b>")


def test_expert_routing_shares_the_query(browser_page, address, starter):
    page, table = browser_page, starter.routing("Actos").nlargest(1, "logit")
    page.goto(f"{address}?q=Actos")
    open_page(page, "Expert routing")
    expect(page.get_by_text(f"The router chose expert {table['expert'].item()} ")).to_be_visible()
    expect(page.locator(".barlayer .point")).to_have_count(64)
    type_in(page, "Put another query beside it", "imatinib")
    expect(page.get_by_text("The two queries share")).to_be_visible()
    expect(page.locator(".barlayer .point")).to_have_count(128)
    page.get_by_role("tab", name="The whole model").click()
    expect(page.get_by_text(starter.experts().verdict)).to_be_visible()
    expect(page.locator(".heatmaplayer image")).to_be_attached()


def test_a_case_study_of_ones_own_is_hidden_and_recovered(browser_page, address, starter):
    page = browser_page
    page.goto(f"{address}/cases")
    expect(page.get_by_text("None of the proposed links is in this graph")).to_be_visible()
    assert download(page, "Export these ranks", "CSV").path().read_bytes() == to_csv_file(
        starter.case_study("PCOS").table
    )
    page.get_by_text("Build my own").click()
    type_in(page, "Diseases to ask about", "Marfan syndrome")
    type_in(page, "Genes or drugs", "FBN1, TGFB2")
    expect(
        page.get_by_text("Already in this graph: Marfan syndrome is associated with FBN1.")
    ).to_be_visible()
    press(page, "Hide these links and retrain")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.reload()  # a new visit, while the run goes on
    expect(page.get_by_text("Export the recovered ranks")).to_be_visible(timeout=240_000)
    table = pd.read_csv(download(page, "Export the recovered ranks", "CSV").path()).set_index(
        "candidate_name"
    )
    assert table.loc["FBN1", "status"] == "new" and "FBN1" in table.loc["FBN1", "removed"]


def test_rank_a_list_compare_and_describe(browser_page, address, starter):
    page, names = browser_page, ["Marfan syndrome", "nope", "PCOS"]
    page.goto(f"{address}/lists")
    type_in(page, "Your diseases", "\n".join(names))
    expect(page.get_by_text("2 of 3 names matched")).to_be_visible()
    press(page, "Rank for 2 diseases")
    assert download(page, "Export", "CSV").path().read_bytes() == to_csv_file(
        starter.predict_list(names, top=100)
    )

    page.get_by_role("tab", name="Compare two diseases").click()
    type_in(page, "Another", "Loeys-Dietz syndrome 4")
    shared = starter.compare("Marfan syndrome", "Loeys-Dietz syndrome 4")
    assert download(page, "Export", "CSV").path().read_bytes() == to_csv_file(shared)

    signs = ["Hepatomegaly", "Splenomegaly", "Bone pain"]
    page.get_by_role("tab", name="Describe a new").click()
    type_in(page, "What it is linked to", "; ".join(signs))
    table = starter.describe(signs).predict()
    expect(heading(page, f"Why {table['candidate_name'][0]}?")).to_be_visible()
    assert pd.read_csv(io.BytesIO(download(page, "Export", "CSV").path().read_bytes()))[
        "candidate_id"
    ].equals(table["candidate_id"])
    press(page, "Explore from")
    expect(page).to_have_url(re.compile(rf"/\?.*q={table['candidate_name'][0]}"))


def test_model_quality_shows_the_checkpoints_figures(browser_page, address, starter):
    page, metrics = browser_page, starter.model().record.metrics["consensus"]["questions"]
    page.goto(f"{address}/quality")
    expect(
        page.get_by_text(f"Consensus put {metrics['disease to gene']['hits@10']:.0%} of them")
    ).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    page.get_by_role("combobox", name="Question").click()
    page.get_by_role("option", name="Drug to gene").click()
    expect(
        page.get_by_text(f"Consensus put {metrics['drug to gene']['hits@10']:.0%} of them")
    ).to_be_visible()
    page.get_by_label(SEARCH).fill("Actos")
    expect(heading(page, "pioglitazone")).to_be_visible()


def test_the_report_opens_offline_and_keeps_names_as_text(browser_page, trained, tmp_path):
    page, name = browser_page, "<img src=x> **bold**"
    trained.listing(name, kind="disease").save(tmp_path / "report.html")
    page.context.set_offline(True)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("h1")).to_contain_text(name)
    assert page.locator("img").evaluate_all("all => all.map(own => own.naturalWidth > 0)") == [True]
    expect(page.locator("tbody").first.locator("tr")).to_have_count(
        len(trained.predict(name, kind="disease"))
    )


def test_typed_markup_stays_text(browser_page, address):
    page = browser_page
    typed = "<b>x</b> **y** ![z](http://127.0.0.1/z) www.example.org a@example.org :red[r] :smile: $q$"
    page.goto(address)
    page.get_by_label(SEARCH).fill(typed)
    notice = page.get_by_test_id("stAlert")
    expect(notice).to_contain_text("No disease, drug or gene")
    assert typed in notice.inner_text().replace("\u2060", "")
    assert notice.locator("a, img, b, strong").count() == 0


def test_the_server_answers_only_under_its_own_names(address):
    def handshake(host):
        connection = HTTPConnection(urlsplit(address).netloc)
        headers = {"Host": host, "Origin": f"http://{host}", "Connection": "Upgrade", "Upgrade": "websocket"}
        headers |= {"Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "A" * 22 + "=="}
        with closing(connection):
            connection.request("GET", "/_stcore/stream", headers=headers)
            return connection.getresponse().status

    assert (handshake("localhost"), handshake("rebound.example.org")) == (101, 403)
