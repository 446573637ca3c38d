"""Messages for the user. An error stays until it is mended; news fades."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from defilade.engine.errors import DefiladeError

__all__ = ["Notices", "describe"]

_LEAST_SECONDS = 2.5
_READING_SPEED = 18.0  # letters a second


class Notices:
    def __init__(self) -> None:
        self.error = ""
        self.news = ""
        self.report: Callable[[str], object] = lambda _: None  # also told of each lasting error
        self._seconds_left = 0.0

    def tell(self, news: str) -> None:
        self.news, self._seconds_left = news, _LEAST_SECONDS + len(news) / _READING_SPEED

    def warn(self, news: str) -> None:
        """News that is also reported."""
        self.tell(news)
        self.report(news)

    def fail(self, error: str) -> None:
        self.error, self.news = error, ""
        self.report(error)

    def age(self, seconds: float) -> None:
        self._seconds_left -= seconds
        if self._seconds_left <= 0:
            self.news = ""

    @contextmanager
    def refusals(self) -> Iterator[None]:
        """Show why a request was turned down, and carry on."""
        try:
            yield
        except DefiladeError as error:
            self.tell(str(error))


def describe(error: Exception) -> str:
    """Our own errors explain themselves; one from a user's code gets its place."""
    if isinstance(error, DefiladeError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})."
