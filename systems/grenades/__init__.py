"""Grenades: how they fly and burst, and how bots throw them and run from them."""
