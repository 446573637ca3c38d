"""Hours of matches, with every rule that must always hold checked as they run."""
