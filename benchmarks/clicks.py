"""Time the app in Chromium: from `streamlit run` to the first table, and each kind of click.

A click is timed from the press until the page has been drawn again. Usage: python -m benchmarks.clicks GRAPH
"""

import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from statistics import median

import numpy as np
import typer
from playwright.sync_api import Page, sync_playwright

from benchmarks.serving import draw_queries
from kg_core.locations import BUNDLE
from klar_explorer import Explorer
from klar_explorer.terminal import print_table

_STARTS, _MOST_LISTED = 3, 137
# Notes each press, and the first frame that is drawn after each run of the script.
_WATCH = """() => {
    const app = document.querySelector("[data-testid=stApp]");
    for (const type of ["pointerdown", "keydown"])
        addEventListener(type, () => window.pressed = performance.now(), true);
    new MutationObserver(() => {
        window.drawn = 0;
        if (app.dataset.testScriptState === "notRunning")
            requestAnimationFrame(() => setTimeout(() => window.drawn = performance.now()));
    }).observe(app, {attributeFilter: ["data-test-script-state"]});
}"""


class Timer:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.seconds: dict[str, list[float]] = defaultdict(list)

    def __call__(self, label: str, act: Callable[[], object]) -> None:
        act()
        self.page.wait_for_function("window.drawn > window.pressed", timeout=60_000, polling=200)
        self.page.wait_for_timeout(700)
        self.seconds[label].append(self.page.evaluate("window.drawn - window.pressed") / 1000)

    def enter(self, label: str, box: str, text: str, key: str = "Enter") -> None:
        field = self.page.get_by_label(box, exact=True).and_(self.page.locator("input, textarea"))
        field.fill(text)
        self(label, partial(field.press, key))

    def click(self, label: str, text: str) -> None:
        self(label, self.page.get_by_text(text, exact=True).locator("visible=true").first.click)

    def ask(self, question: str) -> None:
        if (menu := self.page.get_by_role("combobox", name="Question")).count():
            menu.click()
        self.click("Change the question", question)

    def tick(self, label: str, row: int) -> None:
        table = self.page.get_by_test_id("stDataFrame").locator("visible=true").first
        self(label, partial(table.click, position={"x": 16, "y": 35 * row + 53}))


@contextmanager
def first_table(page: Page, graph: str, port: int) -> Iterator[float]:
    """Starts a server, and gives the seconds until the page shows a table."""
    command = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        "app.py",
        f"--server.port={port}",
        "--server.headless=true",
    ]
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=BUNDLE, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            next(line for line in server.stdout if "URL" in line)
            page.goto(f"http://127.0.0.1:{port}/?graph={graph}")
            page.get_by_test_id("stDataFrame").first.wait_for(timeout=120_000)
            yield time.perf_counter() - start
        finally:
            server.kill()


def main(graph: str, port: int = 8597) -> None:
    explorer, starts = Explorer.open(graph), []
    queries, menu = draw_queries(explorer, 4), explorer.questions.menu("disease")
    diseases = np.flatnonzero(explorer.graph.entities.of_kind("disease"))[:_MOST_LISTED].tolist()
    names = "\n".join(explorer.directory.handles(diseases))
    del explorer
    with sync_playwright() as playwright, ExitStack() as serving:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(_STARTS):
            serving.close()
            page = serving.enter_context(browser.new_page(viewport={"width": 1280, "height": 900}))
            starts.append(serving.enter_context(first_table(page, graph, port)))
        page.get_by_text("Source of").wait_for()
        page.wait_for_timeout(2000)  # a glance at it
        page.evaluate(_WATCH)
        timed = Timer(page)
        timed.seconds["From streamlit run to the first table"] = starts
        for query in queries:
            timed.enter("Search for a disease", "Disease, drug or gene", query.disease)
            for question in [*menu][1::-1]:
                timed.ask(question)
            timed.tick("Pick a row", 3)
            timed.click("Open Explain a link", "Explain a link")
            timed.tick("Tick a path", 0)
            timed.click("Open Expert routing", "Expert routing")
            page.wait_for_timeout(1500)  # a glance at it
            timed.click("Open its whole model", "The whole model")
            timed.click("Open another tab", "This query")
            timed.click("Open Case studies", "Case studies")
            timed.click("Open Model quality", "Model quality")
            timed.click("Open Your graph", "Your graph")
            timed.click("Open Lists", "Lists")
            timed.click("Open another tab", "Describe a new disease or drug")
            timed.enter("Describe a disease", "What it is linked to", "\n".join(query.genes), "Control+Enter")
            timed.click("Open another tab", "Rank a list")
            timed.click("Open Explore", "Explore")
        timed.click("Open Lists", "Lists")
        timed.enter(f"Match {len(diseases)} diseases", "Your diseases", names, "Control+Enter")
        timed.click("Rank their top 100 genes", f"Rank for {len(diseases)} diseases")
        page.get_by_test_id("stPopoverButton").filter(has_text="Export").click()
        for name in ("CSV", "Excel"):
            start = time.perf_counter()
            with page.expect_download():
                page.get_by_role("button", name=name, exact=True).locator("visible=true").click()
            timed.seconds[f"Download them as {name}"].append(time.perf_counter() - start)
    rows = [
        [label, *(f"{value:.2f}" for value in (own[0], median(own), max(own)))]
        for label, own in timed.seconds.items()
    ]
    print_table(["", "first, s", "median", "slowest"], rows)


if __name__ == "__main__":
    typer.run(main)
