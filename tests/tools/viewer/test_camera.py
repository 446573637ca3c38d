import numpy as np
import pytest

from defilade.tools.viewer.camera import Camera

POINTS = np.random.default_rng(1).uniform((-40, 100, 0), (10, 220, 9), (200, 3))


@pytest.mark.parametrize("mode", ["orbit", "top"])
@pytest.mark.parametrize("size", [(1280, 720), (400, 900)])
def test_an_overview_holds_every_point_and_wastes_little(mode, size):
    camera = Camera(mode, size=size)
    camera.overview(POINTS)
    shares = camera.project(POINTS) / size
    assert ((shares > 0) & (shares < 1)).all()
    assert np.ptp(shares, axis=0).max() > 0.7


@pytest.mark.parametrize("mode", ["orbit", "top", "eyes"])
def test_the_ray_of_a_points_pixel_passes_through_it(mode):
    camera = Camera(mode, target=(-10, 60, 3), yaw=10, pitch=-15, distance=0 if mode == "eyes" else 50)
    for point, pixel in zip(POINTS[:20], camera.project(POINTS[:20]), strict=True):
        origin, way = camera.ray(tuple(pixel))
        assert np.linalg.norm(np.cross(point - origin, way)) < 1e-6


def test_looking_round_keeps_the_eye_and_orbiting_keeps_the_target():
    camera = Camera(target=(1, 2, 3))
    eye = camera.eye
    camera.look(40, 20)
    assert camera.eye == pytest.approx(eye)
    target = camera.target
    camera.orbit(40, -20)
    assert camera.target == target
    assert camera.eye != pytest.approx(eye)


def test_zooming_keeps_the_point_under_the_mouse_still():
    camera, point = Camera(), np.array([[4.0, 5.0, 0.0]])
    before = camera.project(point)
    camera.zoom(0.5, (4, 5, 0))
    assert camera.distance == 15
    assert camera.project(point) == pytest.approx(before)
