"""Stopping at a decision, seeing where its value came from, changing something, and watching what follows."""
