"""The brains of bots, and the behaviours that they are made of."""
