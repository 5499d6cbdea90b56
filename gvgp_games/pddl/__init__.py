"""PDDL domains as games, with their problems as levels."""
