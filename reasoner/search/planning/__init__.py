"""Heuristic search for a whole plan, in any game that can state its actions as ground operators."""
