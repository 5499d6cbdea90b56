"""A Python file that defines one `Game`, as a family of its own."""
