"""Many episodes at once: sweeps, their statistics and their reports."""
