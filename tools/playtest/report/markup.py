"""Builds HTML and SVG. Whatever is not `Markup` is escaped, so a name from a level is only ever text."""

from collections.abc import Iterable, Sequence
from html import escape


class Markup(str):
    __slots__ = ()


def tag(name: str, /, *children: object, **attributes: object) -> Markup:
    """`class_` stands for `class`, and other underscores for hyphens."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(_text(value))}"' for key, value in attributes.items()
    )
    return Markup(f"<{name}{written}>{joined(children)}</{name}>")


def joined(children: Iterable[object]) -> Markup:
    """Lists are flattened, and None and False are left out."""
    pieces = (
        child
        if isinstance(child, Markup)
        else joined(child)
        if isinstance(child, list)
        else escape(_text(child))
        for child in children
        if child is not None and child is not False
    )
    return Markup("".join(pieces))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Markup:
    head = tag("tr", [tag("th", heading) for heading in headings])
    body = [tag("tr", [tag("td", cell) for cell in row]) for row in rows]
    return tag("div", tag("table", tag("thead", head), tag("tbody", body)), class_="table")


def note(*text: object) -> Markup:
    return tag("p", *text, class_="note")


def _text(value: object) -> str:
    return f"{value:.1f}" if isinstance(value, float) else str(value)
