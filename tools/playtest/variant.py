"""What is played: a level, settings and a length, in a form that can be sent to a worker."""

from __future__ import annotations

import dataclasses
import hashlib
from dataclasses import dataclass
from functools import cached_property

from defilade.engine.importing.model import ImportedScene, Material
from defilade.engine.level import Level
from defilade.engine.navigation.fingerprint import recast_fingerprint
from defilade.systems import Settings
from defilade.systems.recording.code import fingerprints
from defilade.systems.recording.packing import to_json
from defilade.tools.playtest.user_code import UserCode, gather_user_code


@dataclass(frozen=True, eq=False)
class Variant:
    """This and a seed make a match. With neither `seconds` nor `rounds`, it lasts one round."""

    level: Level
    settings: Settings
    seconds: float | None = None
    rounds: int | None = None
    starts_file: str = ""  # that the settings' starts were read from, for a report's commands to name
    options: tuple[str, ...] = ()  # words of a command line that give the settings from a file, likewise

    @cached_property
    def payload(self) -> Payload:
        """What a worker is sent. Build a match before reading this, so that the user's code is loaded."""
        return self.payload_with(gather_user_code(self.settings))

    def payload_with(self, code: UserCode) -> Payload:
        imported = self.level.imported
        bare = {"material": Material(), "normals": None, "uvs": None, "colours": None}
        parts = tuple(dataclasses.replace(part, **bare) for part in imported.parts)  # type: ignore[arg-type]
        scene = dataclasses.replace(imported, parts=parts, sources=())
        release = fingerprints(self.settings)
        changes, recast = self.settings.changes(), recast_fingerprint()
        if not self.settings.starts:  # with them, the first seed decides which each match plays
            changes.pop("seed", None)
        identity = [imported.digest, changes, self.seconds, self.rounds, code.digest, release, recast]
        key = hashlib.sha256(to_json(identity)).hexdigest()[:32]
        return Payload(
            key, scene, self.settings, self.seconds, self.rounds, code, release["defilade"], recast
        )

    @property
    def parcel(self) -> Payload:
        """Another name for `payload`."""
        return self.payload


def settings_of_match(settings: Settings, seed: int, rounds: int | None) -> Settings:
    """Each seed after that of the settings carries on through the starts from where the last left off."""
    first, count = settings.first_start, len(settings.given_starts.starts)
    if count:
        first = (first - 1 + (seed - settings.seed) * (rounds or 1)) % count + 1
    return dataclasses.replace(settings, seed=seed, first_start=first)


@dataclass(frozen=True, eq=False)
class Payload:
    """All that a worker needs to play a variant, without access to the sender's files."""

    key: str  # the same for all payloads that give the same results
    scene: ImportedScene
    settings: Settings
    seconds: float | None
    rounds: int | None
    code: UserCode
    release: str  # the fingerprint of the sender's Defilade
    recast: str = ""  # and of its Recast
