"""Case-based planning from demonstrations, for any game (Ontañón, "Case Acquisition Strategies", 2012)."""
