"""`python -m klar_explorer` is the `klar` command."""

from klar_explorer.cli import main

main()
