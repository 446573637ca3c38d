"""Programs built on the engine: the command line, viewer, pytest plugin and more."""
