"""Rays and capsule sweeps against a level, with separate layers for movement, sight and shots."""

from defilade.engine.physics.hits import Hit, Hits
from defilade.engine.physics.layers import Layer
from defilade.engine.physics.server import Physics

__all__ = ["Hit", "Hits", "Layer", "Physics"]
