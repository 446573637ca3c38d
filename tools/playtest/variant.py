"""What is played: a level, settings and a length, in a form that can be sent to a worker."""

from __future__ import annotations

import dataclasses
import hashlib
from dataclasses import dataclass
from functools import cached_property

from defilade.engine.importing.model import ImportedScene, Material
from defilade.engine.level import Level
from defilade.systems import Settings
from defilade.systems.recording.code import fingerprints
from defilade.systems.recording.packing import to_json
from defilade.tools.playtest.user_code import UserCode, gather_user_code


@dataclass(frozen=True, eq=False)
class Variant:
    """A match is this and a seed. With neither `seconds` nor `rounds`, it lasts one round."""

    level: Level
    settings: Settings
    seconds: float | None = None
    rounds: int | None = None

    @cached_property
    def parcel(self) -> Parcel:
        """Ask for it only once a match has been built, so that the user's code has been loaded."""
        imported = self.level.imported
        bare = {"material": Material(), "normals": None, "uvs": None, "colours": None}
        parts = tuple(dataclasses.replace(part, **bare) for part in imported.parts)  # type: ignore[arg-type]
        scene = dataclasses.replace(imported, parts=parts, sources=())
        code, release = gather_user_code(self.settings), fingerprints(self.settings)
        changes = {key: value for key, value in self.settings.changes().items() if key != "seed"}
        identity = [imported.digest, changes, self.seconds, self.rounds, code.digest, release]
        key = hashlib.sha256(to_json(identity)).hexdigest()[:32]
        return Parcel(key, scene, self.settings, self.seconds, self.rounds, code, release["defilade"])


@dataclass(frozen=True, eq=False)
class Parcel:
    """All that a worker needs, with no disk in common."""

    key: str  # the same for all parcels that give the same results
    scene: ImportedScene
    settings: Settings
    seconds: float | None
    rounds: int | None
    code: UserCode
    release: str  # the fingerprint of the sender's Defilade
