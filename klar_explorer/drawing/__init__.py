"""The small subgraphs that are shown, and their files."""
