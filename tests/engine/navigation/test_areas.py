import math

import pytest

from defilade.engine.errors import InputError
from defilade.engine.importing import Sketch
from defilade.engine.navigation import PathStatus, bake


def baked(sketch):
    scene = sketch.scene()
    return bake(scene.parts, markers=scene.markers, area_costs=scene.area_costs)


def goes_round(navmesh, costs=None):
    return navmesh.path((6, 1, 0), (6, 11, 0), costs).length > 10.5


def field():
    return Sketch().floor(12, 12, at=(6, 6, 0))


@pytest.mark.parametrize(
    "sketch",
    [
        field().marker("area_Mud", (6, 6, 0), size=(5, 5, 1), cost=8),
        field().box("Puddle", (6, 6, 0), (5, 5, 0.02), area="Mud", cost=8),
        field().box("Reeds", (6, 6, 0), (5, 5, 1), area="Mud", cost=8, solid=False),
    ],
    ids=["marker", "surface", "not solid"],
)
def test_costly_ground_is_avoided_except_by_those_who_do_not_mind_it(sketch):
    navmesh = baked(sketch)
    assert navmesh.areas.names[navmesh.polygons.area[navmesh.locate([(6, 6, 0)])[1][0]]] == "mud"
    assert goes_round(navmesh)
    assert not goes_round(navmesh, {"MUD": 1})
    assert goes_round(navmesh, {"lava": 3})


def test_a_caller_can_refuse_to_crouch():
    navmesh = baked(field().box("Beam", (6, 6, 1.3), (14, 1, 3)))
    assert navmesh.path((6, 1, 0), (6, 11, 0)).status is PathStatus.COMPLETE
    assert navmesh.path((6, 1, 0), (6, 11, 0), {"crouch": math.inf}).status is PathStatus.PARTIAL


@pytest.mark.parametrize("cost", [0, -1, math.nan])
def test_a_cost_must_be_positive(cost):
    with pytest.raises(InputError, match='"mud"'):
        goes_round(baked(field()), {"mud": cost})
