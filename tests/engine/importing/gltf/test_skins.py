import numpy as np
import pytest
from pytest import approx

QUARTER_TURN = [0.5**0.5, 0, 0, 0.5**0.5]  # about X


def skinned(gltf, joints, sets, dtype=np.float32, node=None, **skin):
    """A unit square on the ground. Each of `sets` holds four bones and four weights, for every vertex."""
    square = gltf.square()
    square["attributes"]["NORMAL"] = gltf.accessor([[0, 1, 0]] * 4)
    for number, (bones, weights) in enumerate(sets):
        square["attributes"] |= {
            f"JOINTS_{number}": gltf.accessor([bones] * 4, np.uint8),
            f"WEIGHTS_{number}": gltf.accessor([weights] * 4, dtype, normalized=dtype != np.float32),
        }
    gltf.node("Gate", square, skin=gltf.add("skins", joints=joints, **skin), **(node or {}))


ONE_BONE = [([0, 9, 9, 9], [1, 0, 0, 0])]


@pytest.mark.parametrize("own", [{}, {"at": (50, 0, 7), "scale": [-2, 3, 1]}, {"scale": [0, 0, 0]}])
@pytest.mark.parametrize("scale", [1, 0.5])
def test_bones_place_and_turn_a_mesh_whatever_its_own_transform(gltf, normals_of, own, scale):
    rig = gltf.node("Rig", at=(5, 0, 0))
    bone = gltf.node("Bone", parent=rig, at=(0, 2, 0), rotation=QUARTER_TURN)
    skinned(gltf, [bone], ONE_BONE, node=own | {"parent": rig})
    level = gltf.load(scale=scale)
    assert np.allclose([level.geometry.min, level.geometry.max], scale * np.array([(5, 2, -1), (6, 2, 0)]))
    assert np.allclose([*level.parts[0].normals, *normals_of(level.parts[0])], (0, -1, 0), atol=1e-6)


@pytest.mark.parametrize(("dtype", "quarter"), [(np.float32, 0.25), (np.uint8, 64), (np.uint16, 16384)])
def test_every_set_of_weights_counts(gltf, dtype, quarter):
    bones = [gltf.node("Low"), gltf.add("nodes", translation=[0, 8, 0])]  # the second is outside the scene
    skinned(gltf, bones, [([0] * 4, [quarter] * 3 + [0]), ([1] * 4, [quarter, 0, 0, 0])], dtype)
    assert gltf.load().parts[0].vertices[:, 2] == approx(2)


def test_a_mirroring_bone_keeps_faces_outwards(gltf, normals_of):
    skinned(gltf, [gltf.node("Bone", scale=[-1, 1, 1])], ONE_BONE)
    part = gltf.load().parts[0]
    assert np.allclose([*part.normals, *normals_of(part)], (0, 0, 1))


def test_a_mesh_in_its_bind_pose_is_the_level_that_it_was_without_a_skin(gltf):
    unbound = np.eye(4)
    unbound[3, 0] = -0.1
    bone = gltf.node("Bone", at=(0.1, 0, 0))
    skinned(gltf, [bone], ONE_BONE, inverseBindMatrices=gltf.accessor([unbound]))
    digest = gltf.load().digest
    del gltf["nodes"][-1]["skin"]
    assert gltf.load().digest == digest


def test_a_mesh_with_an_animated_bone_is_named(gltf):
    skinned(gltf, [gltf.node("Bone")], ONE_BONE)
    sampler = {"input": gltf.accessor([0]), "output": gltf.accessor([QUARTER_TURN])}
    channel = {"sampler": 0, "target": {"node": 0, "path": "rotation"}}
    gltf.add("animations", samplers=[sampler], channels=[channel])
    assert '"Gate" is animated' in gltf.warnings()


def test_a_bone_that_the_skin_lacks_is_refused(gltf):
    skinned(gltf, [gltf.node("Bone", at=(1, 0, 0))], [([3, 0, 0, 0], [1, 0, 0, 0])])
    assert "bone index out of range" in gltf.refusal()
