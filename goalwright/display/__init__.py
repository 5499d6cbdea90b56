"""Boards and progress in the terminal, and boards as animations."""
