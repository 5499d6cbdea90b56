"""What Freeciv tells the reasoner: its terms, its actions, and the influences and facts that a ruleset states."""
