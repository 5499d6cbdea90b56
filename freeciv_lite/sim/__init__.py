"""The simulator: Freeciv 3.0's engine, driven by a ruleset's effects and requirements."""
