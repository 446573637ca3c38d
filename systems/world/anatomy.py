"""The points of a body that sight, cover and blasts test."""

import numpy as np

# Head, chest, both shoulders and knees: as shares of the eye height, and metres to the side.
HEIGHTS = np.array([1.0, 0.7, 0.8, 0.8, 0.3])
SIDES = np.array([0.0, 0.0, -0.24, 0.24, 0.0])
HEAD, CHEST, KNEES = 0, 1, 4  # indices into those
BLAST_HEIGHTS = np.array([0.25, 0.65, 1.0])  # a blast tests only the shins, the waist and the head
CROUCHED_CHEST = 0.7  # metres above the feet, for an enemy whose stance is not known
