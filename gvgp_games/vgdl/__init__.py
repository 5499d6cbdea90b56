"""The Video Game Description Language: its reader, and an engine that plays as GVGAI's does."""
