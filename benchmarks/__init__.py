"""Measurements of accuracy, speed and memory. Run them from the root of the checkout."""
