import json
import math
from dataclasses import asdict

import numpy as np
from pytest import approx

from defilade.engine import DebugDraw


def test_a_drawing_is_a_plain_copy_of_what_it_was_given():
    draw, points = DebugDraw(), np.ones((2, 3), np.float32)
    draw.line(points)
    draw.points(points)
    draw.label(points[0], "here")
    points[:] = 0
    plain = json.loads(json.dumps(asdict(draw)))
    assert plain["lines"][0][0] == plain["dots"][0][0] == [[1, 1, 1]] * 2 and plain["labels"][0][0] == [
        1,
        1,
        1,
    ]


def test_a_circle_is_closed():
    draw = DebugDraw()
    draw.circle((1, 2, 3), 5)
    ((ring, _),) = draw.lines
    assert ring[0] == approx(ring[-1]) and [math.dist(p, (1, 2, 3)) for p in ring] == approx([5] * len(ring))
