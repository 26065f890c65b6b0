"""Progress bars and tables for a terminal or a notebook."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Table
from rich.text import Text

from kg_core.progress import Progress

if TYPE_CHECKING:
    import pandas as pd


def notify(message: str) -> None:
    """Write to standard error, so that a pipe gets only results."""
    Console(stderr=True).print(Text(message), soft_wrap=True)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar for each stage."""
    columns = (
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(elapsed_when_finished=True),
        bars.TextColumn("{task.fields[note]}"),
    )
    tasks: dict[str, bars.TaskID] = {}
    with bars.Progress(*columns, console=Console(stderr=True), refresh_per_second=2) as display:

        def report(stage: str, done: int, total: int, note: str = "") -> None:
            if stage not in tasks:
                tasks[stage] = display.add_task(stage, note=note)
            display.update(tasks[stage], completed=done, total=total, note=note)

        yield report


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, title: str = "") -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for name in header:
        table.add_column(name, overflow="fold")
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))  # Text, so that [brackets] in a name are not markup
    console = Console()
    if title:
        console.print(Text(title, style="bold"))
    console.print(table)


def print_frame(table: "pd.DataFrame", title: str = "") -> None:
    """Nothing, if it has a title and no rows."""
    if len(table) or not title:
        print_table(list(table), table.round(4).astype(object).fillna("").to_numpy().tolist(), title=title)
