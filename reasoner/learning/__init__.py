"""Inducing an influence model from demonstrations, for any game (Hinrichs & Forbus, section 3.1)."""
