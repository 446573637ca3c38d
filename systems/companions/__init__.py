"""A player's companions. Commands become orders, which their brains carry out."""
