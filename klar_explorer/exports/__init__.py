"""Tables, pictures and reports as files."""
