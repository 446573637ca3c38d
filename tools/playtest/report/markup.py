"""Builds HTML and SVG. Whatever is not `Html` is escaped, so a name from a level is only ever text."""

from collections.abc import Iterable, Sequence
from html import escape


class Html(str):
    __slots__ = ()


def tag(name: str, /, *children: object, **attributes: object) -> Html:
    """`class_` stands for `class`, and other underscores for hyphens."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(_text(value))}"'
        for key, value in attributes.items()
        if value != ""
    )
    return Html(f"<{name}{written}>{joined(children)}</{name}>")


def joined(children: Iterable[object]) -> Html:
    """Lists are flattened, and None and False are left out."""
    pieces = (
        child
        if isinstance(child, Html)
        else joined(child)
        if isinstance(child, list)
        else escape(_text(child))
        for child in children
        if child is not None and child is not False
    )
    return Html("".join(pieces))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], *, wraps: bool = False) -> Html:
    """If it `wraps`, a narrow screen shows each row as a block, with its own headings."""
    labels = headings if wraps else [""] * len(headings)
    head = tag("tr", [tag("th", heading) for heading in headings])
    body = [
        tag("tr", [tag("td", cell, data_label=label) for cell, label in zip(row, labels, strict=True)])
        for row in rows
    ]
    return tag("div", tag("table", tag("thead", head), tag("tbody", body)), class_="table" + " wraps" * wraps)


def note(*text: object) -> Html:
    return tag("p", *text, class_="note")


def command(line: str) -> Html:
    """Each word is kept whole, or a line would break in the middle of an option's dashes."""
    first, *rest = (tag("span", word) for word in line.split(" "))
    return tag("code", first, [[" ", word] for word in rest])


def beside(figures: Sequence[Html], parts: Sequence[object]) -> Html:
    """Maps on the left and the rest on the right; on a narrow screen, one under the other."""
    return tag("div", tag("div", list(figures), class_="pinned"), tag("div", list(parts)), class_="beside")


def _text(value: object) -> str:
    return f"{value:.1f}" if isinstance(value, float) else str(value)
