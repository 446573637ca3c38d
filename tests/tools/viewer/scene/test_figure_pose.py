import numpy as np
import pytest

from defilade.tools.viewer.scene.figure_pose import BodyStates, Joint, skeletons


def pose(time=0.0, **changes):
    """The joints of one body at the origin, facing +Y."""
    values = {
        "ids": 0,
        "team": 0,
        "colour": (1.0, 0, 0),
        "light_colour": (1.0, 0.5, 0.5),
        "armed": True,
        "position": (0.0, 0, 0),
        "velocity": (0.0, 0, 0),
        "height": 1.8,
        "health": 1.0,
    }
    values |= dict.fromkeys(
        ("yaw", "pitch", "crouch", "lean", "climb", "ladder_yaw", "vault"), 0.0
    ) | dict.fromkeys(("airborne", "reloading"), False)
    values |= dict.fromkeys(("since_throw", "since_wave", "since_reach", "since_death"), np.inf)
    return skeletons(
        BodyStates(**{name: np.array([value]) for name, value in (values | changes).items()}), time
    )[0][0]


def test_the_head_is_drawn_where_the_simulation_has_the_eyes():
    assert pose()[Joint.HEAD, 2] == pytest.approx(1.65, abs=0.05)
    assert pose(crouch=1.0)[Joint.HEAD, 2] == pytest.approx(0.95, abs=0.05)


def test_the_weapon_points_where_the_body_looks():
    joints = pose(yaw=90.0, pitch=30.0)
    barrel = joints[Joint.MUZZLE] - joints[Joint.BUTT]
    assert barrel / np.linalg.norm(barrel) == pytest.approx((-0.866, 0, 0.5), abs=0.05)


def test_feet_swing_only_while_walking():
    def reach(velocity):
        return np.ptp([pose(time, velocity=velocity)[Joint.FOOT_L, 1] for time in np.linspace(0, 1, 12)])

    assert reach((0.0, 5, 0)) > 0.7
    assert reach((0.0, 0, 0)) == 0


@pytest.mark.parametrize(
    ("change", "joint"),
    [
        ({"lean": 1.0}, Joint.HEAD),
        ({"reloading": True}, Joint.HAND_L),
        ({"since_throw": 0.25}, Joint.HAND_R),
        ({"since_wave": 0.5}, Joint.HAND_L),
        ({"since_reach": 0.25}, Joint.HAND_L),
        ({"vault": 1.0}, Joint.FOOT_R),
    ],
)
def test_each_gesture_is_large_enough_to_read(change, joint):
    assert np.linalg.norm(pose(**change)[joint] - pose()[joint]) > 0.25


def test_a_climber_faces_the_ladder_with_its_weapon_on_its_back():
    joints = pose(climb=1.0, yaw=200.0, ladder_yaw=-90.0)
    assert joints[[Joint.HAND_L, Joint.HAND_R], 0].min() > 0.25
    assert joints[[Joint.BUTT, Joint.MUZZLE], 0].max() < joints[Joint.HIPS, 0] - 0.1


def test_a_climbers_hands_take_turns_as_it_rises():
    poses = np.array([pose(climb=1.0, position=(0.0, 0, z)) for z in np.linspace(0, 1.2, 9)])
    left_above_right = poses[:, Joint.HAND_L, 2] - poses[:, Joint.HAND_R, 2]
    assert left_above_right.min() < -0.3 < 0.3 < left_above_right.max()


def test_the_dead_lie_down_and_let_go_of_the_weapon():
    joints = pose(since_death=2.0)
    assert joints[[Joint.HEAD, Joint.HIPS, Joint.MUZZLE], 2].max() < 0.3
    assert np.linalg.norm(joints[Joint.BUTT] - joints[Joint.HAND_R]) > 0.5
