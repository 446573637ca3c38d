"""Squads: a team tree that bands bots together and gives them orders, and the behaviours that obey."""
