"""How much a level may hold. Each count is checked before the memory for it is taken."""

from dataclasses import dataclass

from defilade.engine.errors import InputError


@dataclass(frozen=True, slots=True)
class Ceiling:
    most: int
    of: str
    cure: str

    def check(self, count: int) -> None:
        if count > self.most:
            raise InputError(f"has {count:,} {self.of}; the limit is {self.most:,}. {self.cure}")

    def less(self, used: int) -> "Ceiling":
        return Ceiling(self.most - used, self.of, self.cure)


_SIMPLIFY = "Simplify it, or export only the part that is played on."
_JOIN = "Join small objects, or export only the part that is played on."

TRIANGLES = Ceiling(8_000_000, "triangles, counting every copy", _SIMPLIFY)
VERTICES = Ceiling(24_000_000, "vertices in one mesh", _SIMPLIFY)
NODES = Ceiling(200_000, "objects", _JOIN)
PARTS = Ceiling(200_000, "meshes, counting each material of each", _JOIN)
DEPTH = Ceiling(500, "levels of nested objects", "Flatten the hierarchy.")
PATH_LETTERS = Ceiling(100_000_000, "letters in its objects' paths", "Flatten the hierarchy.")
FILE_BYTES = Ceiling(1_000_000_000, "bytes", "Export it with smaller textures, or none.")
TEXT_BYTES = Ceiling(400_000_000, "bytes of text", "Export it as .glb.")
JSON_VALUES = Ceiling(8_000_000, "values in its JSON", _JOIN)
DECODED_BYTES = Ceiling(1_200_000_000, "bytes of mesh data once unpacked", _SIMPLIFY)
FARTHEST = 1e7  # metres from the origin
