"""A whole bomb round up to the plant: carrying the bomb, red's tactics and blue's rotations."""
