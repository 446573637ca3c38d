"""Which cells see each other. Answers are cast on demand, and rows are remembered as packed bits."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from defilade.engine.arrays import Flags, Ints
from defilade.engine.body_shape import BodyShape
from defilade.engine.physics import Layer, Physics
from defilade.engine.tactical.memo import Memo
from defilade.engine.tactical.point_index import PointIndex
from defilade.engine.tactical.settings import TacticalSettings
from defilade.engine.tactical.shadows import Shadows

__all__ = ["Visibility"]

PLACES = 5  # samples of a cell: its centre, then two pairs of opposite corners
HEADER = 4  # bytes before a row's bits, which hold the id of its first cell


class Visibility:
    """A pair of cells has three rays, eye to eye: between their centres, and along either side.

    By default a cell is seen if *some* ray is clear, which suits judging cover. With `every`, all must be,
    which suits ruling a place out. `crouched` is the stance of the one seen; `from_crouch`, of the viewer.
    """

    def __init__(
        self,
        samples: NDArray[np.float32],
        is_open: Flags,
        index: PointIndex,
        shadows: Shadows,
        physics: Physics,
        body: BodyShape,
        settings: TacticalSettings,
    ) -> None:
        self._open, self._index, self._shadows, self._physics = is_open, index, shadows, physics
        self._range = settings.sight_range
        self._centres = np.ascontiguousarray(samples[:, 0])
        self._eyes = [
            samples.reshape(-1, 3)
            + np.array([0, 0, body.crouched_eye_height if crouched else body.eye_height], np.float32)
            for crouched in (False, True)
        ]
        self.rows = Memo(settings.cache_size)

    def seen_from(
        self, cell: int, *, crouched: bool = False, every: bool = False, from_crouch: bool = False
    ) -> Ints:
        """The cells that `cell` sees, itself included, in rising order."""
        row = self.rows.get((cell, crouched, from_crouch), lambda: self._row(cell, crouched, from_crouch))
        bits = np.unpackbits(row[int(every), HEADER:]).view(np.bool_)
        return bits.nonzero()[0] + int(row[0, :HEADER].view(np.int32)[0])

    def sees(
        self,
        a: ArrayLike,
        b: ArrayLike,
        *,
        crouched: bool = False,
        every: bool = False,
        from_crouch: bool = False,
    ) -> Flags:
        """Whether each cell of `a` sees its cell of `b`. It casts for these pairs alone, never for a row."""
        viewers, targets = np.broadcast_arrays(np.asarray(a, np.int64), np.asarray(b, np.int64))
        answers = self._answers(viewers.ravel(), targets.ravel(), crouched, from_crouch)
        seen: Flags = answers[int(every)].reshape(viewers.shape)
        return seen

    def rules_out(self, a: Ints, b: Ints) -> Flags:
        """Whether a wall surely hides everyone who stands in `b` from everyone in `a`. It casts no ray.

        False means only that rays must decide. Do not ask for a body that is in the air.
        """
        return self._shadows.rule_out(a, b)

    def _row(self, cell: int, crouched: bool, from_crouch: bool) -> NDArray[np.uint8]:
        # A little farther than the range, since each pair is held to that in its own arithmetic.
        near = self._index.near(self._centres[cell].tolist(), self._range + 0.01)
        first = int(near[0]) if len(near) else 0
        seen = np.zeros((2, int(near.max(initial=0)) + 1 - first), np.bool_)
        seen[:, near - first] = self._answers(np.full(len(near), cell), near, crouched, from_crouch)
        header = np.full((2, 1), first, np.int32).view(np.uint8)
        return np.hstack([header, np.packbits(seen, axis=1)])

    def _answers(self, a: Ints, b: Ints, crouched: bool, from_crouch: bool) -> Flags:
        """Two rows of flags: some ray is clear, and every ray is."""
        x, y, z = (self._centres.take(b, axis=0) - self._centres.take(a, axis=0)).T
        possible = (x * x + y * y + z * z <= self._range**2) & self._open[a] & self._open[b]
        pairs = (possible & ~self._shadows.rule_out(a, b)).nonzero()[0]
        # Of a cell's two diagonals, the one that lies more across the view spans more of it.
        corner = np.where((x * y)[pairs] > 0, 1, 3)
        places = np.stack([0 * corner, corner, corner + 1])
        starts = self._eyes[from_crouch].take((a[pairs] * PLACES + places).ravel(), axis=0)
        ends = self._eyes[crouched].take((b[pairs] * PLACES + places).ravel(), axis=0)
        centre, left, right = self._physics.blocked(starts, ends, Layer.SIGHT).reshape(3, -1)
        answers = np.zeros((2, len(a)), np.bool_)
        answers[0, pairs], answers[1, pairs] = ~(centre & left & right), ~(centre | left | right)
        return answers
