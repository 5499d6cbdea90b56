"""What a designer should know of a game, as far as that can be worked out for any game."""
