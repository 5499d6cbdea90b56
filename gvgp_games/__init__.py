"""Games for general video game playing: VGDL, tag and a real-time strategy game."""
