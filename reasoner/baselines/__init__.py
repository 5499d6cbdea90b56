"""The papers' own players, which use no lattice. `reproduce` reruns the papers with them."""
