"""The real Freeciv: its savegames, and a client for its server."""
