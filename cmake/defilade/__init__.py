"""Tactical shooter bots on a Godot-style entity engine."""

__version__ = "0.1.0"
