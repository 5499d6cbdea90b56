"""How rules, models, lattices, edits and episodes are kept in the knowledge base."""
