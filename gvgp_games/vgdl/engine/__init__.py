"""The table-driven engine: compiled once, for every game."""
