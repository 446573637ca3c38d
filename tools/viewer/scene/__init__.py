"""Turns levels, frames and debug drawings into Panda3D nodes."""
