"""The goal lattice: its structure, its compilation from an influence model, and the layer of edits over it."""
