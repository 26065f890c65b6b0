"""Time clicks in Chromium on hetionet, from the press until the page has been drawn again.

Start the app first. Usage: python benchmarks/clicks.py [--address URL]
"""

import shutil
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from statistics import median

import typer
from playwright.sync_api import Page, sync_playwright

from klar_explorer.terminal import print_table

# The first is the graph's largest hub.
DISEASES = ("breast cancer", "Parkinson's disease", "asthma", "psoriasis", "epilepsy syndrome")
GENES = ("TP53 BRCA1 ESR1", "SNCA LRRK2 PINK1", "IL13 IL4 TSLP", "IL23R IL17A TNF", "SCN1A KCNQ2 GABRA1")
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

    def tick(self, label: str, row: int) -> None:
        table = self.page.get_by_test_id("stDataFrame").locator("visible=true").first
        self(label, partial(table.click, position={"x": 16, "y": 35 * row + 53}))


def main(address: str = "http://127.0.0.1:8501") -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.goto(f"{address}/?graph=hetionet")
        page.get_by_text("Source of").wait_for(timeout=120_000)
        page.evaluate(_WATCH)
        timed = Timer(page)
        for disease, genes in zip(DISEASES, GENES, strict=True):
            timed.enter("Search for a disease", "Disease, drug or gene", disease)
            timed.click("Ask for drugs", "Which drugs may treat it?")
            timed.click("Ask for genes again", "Which genes may be associated with it?")
            timed.tick("Pick a row", 3)
            timed.click("Open Explain a link", "Explain a link")
            timed.tick("Tick a path", 6)
            timed.click("Open Expert routing", "Expert routing")
            page.wait_for_timeout(1500)  # a glance at it
            timed.click("Open its whole model", "The whole model")
            timed.click("Open another tab", "This query")
            timed.click("Open Case studies", "Case studies")
            timed.click("Open Model quality", "Model quality")
            timed.click("Open Lists", "Lists")
            timed.click("Open another tab", "Describe a new disease or drug")
            timed.enter("Describe a disease", "What it is linked to", genes, "Control+Enter")
            timed.click("Open another tab", "Rank a list")
            timed.click("Open Explore", "Explore")
        timed.click("Open Lists", "Lists")
        timed.click("Match all 137 diseases", "Take all 137 diseases of this graph")
        timed.click("Rank their top 100 genes", "Rank for 137 diseases")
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
