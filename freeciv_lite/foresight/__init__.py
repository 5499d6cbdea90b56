"""What Freeciv's displays tell a player before it acts. It rests on what that player knows, and changes nothing."""
