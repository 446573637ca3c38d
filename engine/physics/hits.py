"""What a ray or a sweep found."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from defilade.engine.arrays import Flags, Floats, Ints, Vec3

__all__ = ["Hit", "Hits", "Singles"]

Singles: TypeAlias = NDArray[np.float32]


class Hit(NamedTuple):
    fraction: float  # of the way from start to end
    point: Vec3  # on the surface
    normal: Vec3  # unit, towards where the query came from
    part: int


@dataclass(slots=True)
class Hits:
    """One row a ray."""

    fraction: Floats  # 1 on a miss
    part: Ints  # -1 on a miss
    across: Singles  # out of the triangle's front, of any length
    spans: Singles  # from each ray's start to its end

    @property
    def normal(self) -> Floats:
        """Unit normals that face the rays; zero on a miss. Worked out when asked, as few callers do."""
        across = np.where((self.part >= 0)[:, None], self.across, 0).astype(np.float64)
        lengths = np.maximum(np.linalg.norm(across, axis=1), 1e-30)
        facing_away = np.einsum("ij,ij->i", across, self.spans) > 0
        normals: Floats = across / np.where(facing_away, -lengths, lengths)[:, None]
        return normals

    @property
    def from_behind(self) -> Flags:
        """Whether each ray met the back of a face, as one from inside a solid does."""
        return np.asarray((self.part >= 0) & (np.einsum("ij,ij->i", self.across, self.spans) > 0))

    def keep_nearer(self, other: "Hits") -> None:
        nearer = other.fraction < self.fraction
        if nearer.any():
            self.fraction[nearer] = other.fraction[nearer]
            self.part[nearer] = other.part[nearer]
            self.across[nearer] = other.across[nearer]

    @classmethod
    def misses(cls, spans: Singles) -> "Hits":
        count = len(spans)
        return cls(np.ones(count), np.full(count, -1, np.int64), np.zeros((count, 3), np.float32), spans)
