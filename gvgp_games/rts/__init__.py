"""A real-time strategy game after S3, the game of Ontañón's "Case Acquisition Strategies" (2012)."""
