"""Turns a user's tables into a graph, and says what it found."""
