"""Choosing cover, and using it."""
