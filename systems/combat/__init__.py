"""Aim, fire control, weapons, bullets, throwables, damage and pickups. They answer `Controls`."""
