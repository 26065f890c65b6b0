"""The real server in a real Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from servers import free_port

from klar_explorer.export import to_csv_file

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium on PATH")

COUNT_RED_PIXELS = """canvas => {
    const data = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
    return data.filter((red, i) => i % 4 == 0 && red > 190 && data[i + 1] < 60 && data[i + 2] < 60).length;
}"""


@pytest.fixture(scope="module")
def address(starter, tmp_path_factory):
    """`klar app`, started from outside the checkout."""
    port = free_port()
    command = [
        sys.executable,
        "-m",
        "klar_explorer",
        "app",
        f"--server.port={port}",
        "--server.headless=true",
    ]
    with subprocess.Popen(command, cwd=tmp_path_factory.mktemp("elsewhere")) as process:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


@pytest.fixture
def page():
    """Fails the test on any request that leaves this computer, and on any error in the console."""
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page, outside, errors = browser.new_page(viewport={"width": 1280, "height": 900}), [], []
        page.route(
            lambda url: urlsplit(url).hostname not in ("127.0.0.1", None),
            lambda route: (outside.append(route.request.url), route.abort()),
        )
        page.on("pageerror", errors.append)
        page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
        yield page
        browser.close()
    assert (outside, errors) == ([], [])


def test_pick_a_disease_see_its_graph_and_download_the_ranking(page, address, starter):
    table = starter.predict("Cystic fibrosis", kind="gene")
    page.goto(address)
    expect(page.get_by_text("This is a worked example")).to_be_visible()
    page.get_by_label("Disease, drug or gene").fill("cystic fibrsis")
    page.get_by_text("Cystic fibrosis (disease)", exact=True).click()
    expect(page.get_by_role("heading", name=f"Why {table['candidate_name'][0]}?")).to_be_visible()

    # The third row's tick box; the table is a canvas.
    page.get_by_test_id("stDataFrame").first.click(position={"x": 16, "y": 35 * 3 + 18})
    expect(page.get_by_role("heading", name=f"Why {table['candidate_name'][2]}?")).to_be_visible()
    network = page.get_by_label(f"with {table['candidate_name'][2]} selected").and_(
        page.locator("[data-drawn]")
    )
    assert 10 < int(network.get_attribute("data-drawn")) <= 60
    assert network.locator("canvas").first.evaluate(COUNT_RED_PIXELS) > 500
    expect(page.get_by_text("Routing weight").last).to_be_visible()

    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download these").last.click()
    assert download.value.path().read_bytes() == to_csv_file(table)

    page.get_by_text("The sequence, as one line").last.click()
    expect(page.get_by_text("Cystic fibrosis | ").last).to_be_visible()


def test_typed_markup_stays_text(page, address):
    typed = "<b>x</b> **y** ![z](http://127.0.0.1/z) www.example.org a@example.org :red[r] :smile: $q$"
    page.goto(address)
    page.get_by_label("Disease, drug or gene").fill(typed)
    notice = page.get_by_test_id("stAlert")
    expect(notice).to_contain_text("No disease, drug or gene")
    assert typed in notice.inner_text().replace("\u2060", "")
    assert notice.locator("a, img, b, strong").count() == 0
