"""A real server, and a real Chromium to drive it."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright
from servers import free_port

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
AVAILABLE = CHROMIUM or os.environ.get("CI")
# Opened at /explain, Streamlit first asks whether it is being served from under /explain/.
STREAMLITS_PROBE = re.compile(r"/\w+/_stcore/(health|host-config)")
POSITION = """(canvas, [from, to, share]) => {
    const [a, b] = [from, to].map(node => canvas.network.canvasToDOM(canvas.network.getPosition(node)));
    return {x: a.x + share * (b.x - a.x), y: a.y + share * (b.y - a.y)};
}"""


@contextmanager
def served(folder, *, port=None, command=("-m", "klar_explorer", "app")):
    """`klar app`, started from outside the checkout."""
    port = port or free_port()
    arguments = [sys.executable, *command, f"--server.port={port}", "--server.headless=true"]
    with subprocess.Popen(arguments, cwd=folder) as process:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


@contextmanager
def watched_page():
    """Fails on any request that leaves this computer, and on any error in the console or on the page."""
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page, outside, errors = browser.new_page(viewport={"width": 1280, "height": 1000}), [], []
        page.route(
            lambda url: urlsplit(url).hostname not in ("127.0.0.1", None),
            lambda route: (outside.append(route.request.url), route.abort()),
        )

        def log(message):
            if message.type == "error" and not STREAMLITS_PROBE.fullmatch(
                urlsplit(message.location["url"]).path
            ):
                errors.append(message.text)

        page.on("pageerror", errors.append)
        page.on("console", log)
        yield page
        errors += page.get_by_test_id("stException").all_inner_texts()
        browser.close()
    assert (outside, errors) == ([], [])


def settle(page):
    """Until the script has been idle for a moment, and no element is still loading and may shift the page."""
    for _ in range(3):
        page.wait_for_timeout(120)
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        expect(page.get_by_test_id("stSkeleton").locator("visible=true")).to_have_count(0)


def type_in(page, label, text):
    box = page.get_by_role("textbox", name=label).or_(page.get_by_role("searchbox", name=label))
    box.fill(text)
    box.blur()
    settle(page)


def press(page, label):
    page.get_by_role("button", name=label).locator("visible=true").first.click()
    settle(page)


def open_page(page, title):
    page.get_by_role("link", name=title, exact=True).locator("visible=true").click()
    settle(page)


def tick_row(table, row):
    """The table is a canvas."""
    table.click(position={"x": 16, "y": 35 * (row + 1) + 18})
    settle(table.page)


def picture(page):
    return page.locator("[data-drawn]")


def click_in_picture(page, node, towards=None, share=0.0):
    position = picture(page).evaluate(POSITION, [node, node if towards is None else towards, share])
    picture(page).click(position=position)
    settle(page)


def cells(table):
    """The text of the visible cells, from the copy that the canvas keeps for screen readers."""
    return table.get_by_role("gridcell", include_hidden=True)


def download(page, menu, label):
    settle(page)
    page.get_by_test_id("stPopoverButton").filter(has_text=menu).locator("visible=true").first.click()
    with page.expect_download() as started:
        page.get_by_role("button", name=label, exact=True).locator("visible=true").click()
    page.keyboard.press("Escape")
    return started.value
