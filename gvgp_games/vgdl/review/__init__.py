"""What can be proved of a VGDL game and its levels without playing them."""
