"""A mission: the level's spawn markers say who is there, and its triggers run the round."""
