"""The search of the lattice player in arcade games: best-first search by value and novelty, with rollouts."""
