"""Reruns of the papers' tables and figures. Each module has `reproduce(lab) -> list[Table]`."""

PAPERS = ("goal-lattice", "goal-oriented-gvgp", "continuous-physics", "tag-on-graphs", "case-acquisition")
