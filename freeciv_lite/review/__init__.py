"""What `review` reads from a ruleset."""
