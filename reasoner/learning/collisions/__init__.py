"""Learning what collisions do from a forward model, for arcade games whose rules are hidden."""
