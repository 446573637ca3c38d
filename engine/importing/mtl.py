"""The colours, opacities and textures in an OBJ's .mtl files."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

import numpy as np

from defilade.engine.errors import InputError, Problem
from defilade.engine.importing import ceilings
from defilade.engine.importing.level_files import find_beside, note_beside, printable, read_bytes
from defilade.engine.importing.model import Material
from defilade.engine.text import decode_text

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"

_MAYBE_COMMENT = re.compile(r" #(?!\d)")  # "Material #25" is a name
_COMMENT = re.compile(r" # .*")
_MAPS = ("map_", "bump", "norm", "disp", "decal", "refl")  # the statements that name an image
_BETWEEN_FILES = re.compile(r'(?<=\.mtl) +|(?<=") +(?=")|(?<=\.mtl") +', re.IGNORECASE)


def spellings(text: str) -> list[str]:
    """What a name may be, longest first, as a "#" after a space can be part of it or start a comment."""
    text = printable(text.strip(), 1000)
    return [text, *(text[: mark.start()].rstrip() for mark in [*_MAYBE_COMMENT.finditer(text)][::-1])]


class MaterialLibrary:
    def __init__(self, folder: Path, lines: Iterable[str]) -> None:
        """Each of `lines` is what follows an "mtllib"."""
        self.problems: list[Problem] = []
        self.files: dict[Path, bytes] = {}
        self._folder = folder
        self._materials: dict[str, Material] = {}
        written: dict[str, dict[str, str]] = {}
        for file in dict.fromkeys(file for line in lines for file in self._files_in(line)):
            statements: dict[str, str] = {}
            for line in decode_text(self._read(file, "material file") or b"").splitlines():
                keyword, _, rest = line.replace("\t", " ").strip().partition(" ")
                if keyword.lower() == "newmtl":
                    statements = written.setdefault(spellings(rest)[0], {})
                statements[keyword.lower()] = rest.strip()
        maps = (text for own in written.values() for key, text in own.items() if key.startswith(_MAPS))
        note_beside(folder, map(self._image_in, maps))
        self._statements = {
            short: own for name, own in written.items() for short in spellings(name)
        } | written

    def material(self, text: str) -> Material:
        """The one that "usemtl" followed by `text` stands for."""
        names = spellings(text)
        name = next((name for name in names if name in self._statements), names[-1])
        if name not in self._materials:
            self._materials[name] = self._made(_COMMENT.sub("", name), self._statements.get(name, {}))
        return self._materials[name]

    def _made(self, name: str, statements: dict[str, str]) -> Material:
        image = self._image_in(statements.get("map_kd", ""))
        texture = self._read(image, "texture") if image else None
        levels = _shares(statements.get("kd", "")) or [1.0 if texture else Material().colour[0]]
        red, green, blue = levels[:3] if len(levels) >= 3 else levels[:1] * 3
        # Exporters disagree on which way "Tr" runs, so "d" wins.
        opacities = _shares(statements.get("d", "")) or [1 - tr for tr in _shares(statements.get("tr", ""))]
        opacity = opacities[0] if opacities else 1.0
        is_cut_out = texture and self._image_in(statements.get("map_d", "")) == image
        mode: Literal["OPAQUE", "MASK", "BLEND"] = (
            "BLEND" if opacity < 1 else "MASK" if is_cut_out else "OPAQUE"
        )
        return Material(printable(name), (red, green, blue, opacity), texture, alpha_mode=mode)

    def _files_in(self, line: str) -> Iterator[str]:
        """Spaces part the files on a line, but a file's name may have spaces too."""
        line = self._file_meant(line)
        for name in [line] if self._exists(line) else _BETWEEN_FILES.split(line):
            words = name.split()
            is_list = not self._exists(name) and words and all(map(self._exists, words))
            yield from words if is_list else [name.strip('"')]

    def _image_in(self, statement: str) -> str:
        return self._file_meant(spellings(statement)[-1].split()[-1] if statement[:1] == "-" else statement)

    def _file_meant(self, text: str) -> str:
        names = spellings(text)
        return next(filter(self._exists, names[:-1]), names[-1])

    def _exists(self, reference: str) -> bool:
        with suppress(InputError):
            return bool(find_beside(self._folder, reference))
        return False

    def _read(self, reference: str, what: str) -> bytes | None:
        try:
            path = find_beside(self._folder, reference)
            if path not in self.files:
                room = ceilings.FILE_BYTES.less(sum(map(len, self.files.values())))
                self.files[path] = read_bytes(path, room)
        except InputError as error:
            self.problems.append(Problem("warning", f'The {what} "{printable(reference)}" {error}'))
            return None
        return self.files[path]


def _shares(statement: str) -> list[float]:
    """A statement's numbers, each held between 0 and 1."""
    numbers = re.findall(NUMBER, statement.partition("#")[0].replace(",", "."))
    shares: list[float] = np.clip([*map(float, numbers)], 0, 1).tolist()
    return shares
