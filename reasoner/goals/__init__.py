"""The one interpreter of the lattice: which goals count, what they need, what they are worth, and why."""
