"""What an import found and did, for the user to read before anything is stored."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

import pandas as pd

_EXAMPLES = 5


@dataclass
class Report:
    rows: list[tuple[str, int, str, bool]] = field(default_factory=list)

    def add(self, finding: str, count: int, examples: Iterable[object] = (), *, check: bool = False) -> None:
        """Nothing, if the count is zero. `check` marks what may be a mistake in the files."""
        if count:
            self.rows.append((finding, int(count), "; ".join(map(str, islice(examples, _EXAMPLES))), check))

    def table(self) -> pd.DataFrame:
        table = pd.DataFrame(self.rows, columns=["finding", "count", "instances", "check"])
        return table.sort_values("check", ascending=False, kind="stable", ignore_index=True)
