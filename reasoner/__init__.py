"""Everything that thinks, for any game: influence learning, the goal lattice, players, search and traces."""
