"""The engine: worlds, scenes, navigation, physics and map knowledge. It knows nothing of bots."""
