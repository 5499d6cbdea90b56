"""The knowledge base: facts with their provenance, the edit log and episodes, in one SQLite file."""
