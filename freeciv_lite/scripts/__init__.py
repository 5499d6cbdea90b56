"""The scripted players: an instructor to learn from, and a warlike opponent. They use no lattice."""
