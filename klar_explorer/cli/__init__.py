"""The `klar` command. Each command imports what it needs, so that `--help` answers at once."""

import atexit
import gc
import sys

import typer

from kg_core.errors import UserError
from klar_explorer.cli import explaining, graphs, models, ranking

cli = typer.Typer(
    help="Predict the links most likely missing from a biomedical knowledge graph.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@cli.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def app(context: typer.Context) -> None:
    """Open the web app. Further options, such as --server.port 8600, go to Streamlit."""
    from streamlit.web import cli as streamlit

    from kg_core.locations import BUNDLE

    streamlit.main(["run", str(BUNDLE / "app.py"), *context.args], prog_name="streamlit")


for _commands in (
    (graphs.graphs, graphs.import_graph, graphs.export),
    (models.train, models.evaluate, models.quality),
    (ranking.predict, ranking.batch, ranking.match, ranking.compare, ranking.describe),
    (explaining.explain, explaining.relate, explaining.routing, explaining.experts, explaining.case),
    (ranking.star, ranking.shortlist),
):
    for _command in _commands:
        cli.command(_command.__name__.removesuffix("_graph"))(_command)  # `import` is a keyword


def main() -> None:
    # Importing PyTorch makes a million objects, which the collector would go over again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        cli(prog_name="klar")
    except (UserError, OSError) as error:  # an OSError names its file: a missing folder, a full disk
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
