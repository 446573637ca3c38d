"""Numbers in sentences."""


def counted(count: int, noun: str) -> str:
    """As in "1 match" and "1,200 matches"."""
    ending = "" if count == 1 else "es" if noun.endswith(("s", "x", "ch", "sh")) else "s"
    return f"{count:,} {noun}{ending}"


def clock(seconds: float) -> str:
    """As in "1:05"."""
    return "{}:{:02}".format(*divmod(int(seconds), 60))
