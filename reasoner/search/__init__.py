"""Searches over a forward model, each written once for all engines."""
