"""Long work that a page starts in a process of its own."""
