"""`review`: findings from the rules and from play, a verdict on each level, and what a change did."""
