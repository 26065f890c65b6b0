"""The built-in graphs, one module each."""
