"""Freeciv: its ruleset format, a simulator, scripted players and a client for the real server."""
