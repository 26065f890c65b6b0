"""From what a user typed to entities and a question."""
