"""The level as it stands and the bodies on it: props, movement, and lines of sight and fire."""
