"""Testing bots with pytest."""
