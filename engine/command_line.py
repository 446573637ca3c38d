"""Writes a command so that it can be pasted into a shell."""

import os
import re
import shlex
from collections.abc import Sequence


def command_line(words: Sequence[str], windows: bool = os.name == "nt") -> str:
    """For a POSIX shell. On Windows it is for PowerShell, and for cmd too unless a name has odd signs."""
    return " ".join(map(_for_windows, words)) if windows else shlex.join(words)


def _for_windows(word: str) -> str:
    if re.fullmatch(r"--[\w-]+|\w[\w./\\:=-]*", word):
        return word
    if re.fullmatch(r"[\w ,./\\:=-]*[\w.]", word):
        return f'"{word}"'
    return "'" + re.sub("(['\u2018-\u201b])", r"\1\1", word) + "'"  # PowerShell takes curly quotes for quotes
