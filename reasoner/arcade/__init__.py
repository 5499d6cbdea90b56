"""Players for games in which an avatar moves among things."""
