"""What can be proved of a VGDL game and its levels, and why a game was lost."""
