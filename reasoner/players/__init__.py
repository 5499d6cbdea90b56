"""Players for any game that has actors and options."""
