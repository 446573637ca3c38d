"""Bots for someone else's game, which owns their bodies."""

from defilade.systems.hosting.commands import Commands, GrenadeThrow
from defilade.systems.hosting.host import Host

__all__ = ["Commands", "GrenadeThrow", "Host"]
