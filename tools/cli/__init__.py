"""The command line."""

from defilade.tools.cli.app import main

__all__ = ["main"]
