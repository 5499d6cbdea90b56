"""Planning when part of the state is hidden (Hoyt & Humble): a particle filter, value iteration, POMCP, players."""
