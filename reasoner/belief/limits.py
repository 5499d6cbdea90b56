"""How large a table of values may be."""

MAX_ENTRIES = 30_000_000  # states times actions
