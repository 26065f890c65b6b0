"""Graphs, search, splits, paths, the text encoder, the training loop, the evaluator and the baseline."""
