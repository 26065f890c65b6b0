"""Work on an edited copy of the graph, or on several queries: case studies and described entities."""
