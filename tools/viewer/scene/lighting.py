"""The sun, its shadows, the light of the sky, and the sky itself."""

import itertools
from typing import Any

import numpy as np
from panda3d.core import (
    AmbientLight,
    BitMask32,
    Camera,
    ColorWriteAttrib,
    CullFaceAttrib,
    DirectionalLight,
    FrameBufferProperties,
    GraphicsOutput,
    GraphicsPipe,
    LMatrix4,
    LPoint3,
    LVector3,
    NodePath,
    OrthographicLens,
    RenderState,
    SamplerState,
    ShaderAttrib,
    Texture,
    WindowProperties,
)
from scipy.ndimage import gaussian_filter

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.vectors import as_vec3
from defilade.tools.viewer.scene.lit_shader import lit_shader
from defilade.tools.viewer.scene.meshes import mesh_node, unit
from defilade.tools.viewer.window import Window

__all__ = ["SKY_CAMERA", "SUN_CAMERA", "Lighting"]

MAIN_CAMERA, SUN_CAMERA, SKY_CAMERA = BitMask32.bit(0), BitMask32.bit(1), BitMask32.bit(2)

_TOWARDS_SUN = unit(np.array([-0.52, -0.44, 0.73]))
_HORIZON = (0.74, 0.80, 0.87)
_SKY_BANDS = (  # height on the unit sphere, and colour
    (-1.0, (0.13, 0.16, 0.21)),
    (-0.55, (0.19, 0.23, 0.30)),
    (-0.18, (0.36, 0.42, 0.51)),
    (0.0, _HORIZON),
    (0.12, (0.58, 0.73, 0.91)),
    (0.45, (0.35, 0.55, 0.85)),
    (1.0, (0.24, 0.43, 0.78)),
)
_SKYLINE_PIXELS = 512
_SKYLINE_BLUR = 0.55  # metres
_MARGIN = 6.0  # metres of shadow round the area asked for
_LEAST_REACH = 50.0  # metres either side of the camera's target that get shadows, however near it is
_HAZE_REACH = 14.0  # half hidden at this many times the reach


class Lighting:
    """Lights everything under `root`. The level's shadows are drawn again only when they go stale."""

    def __init__(self, window: Window) -> None:
        base = window.base
        self._window = window
        self.root: NodePath = base.render.attach_new_node("lit")
        self.sky = _sky_dome()
        self.sky.reparent_to(base.render)
        base.cam.node().set_camera_mask(MAIN_CAMERA)
        base.win.set_clear_color((*_SKY_BANDS[0][1], 1))
        self._bounds = np.array([(-10.0, -10, 0), (10, 10, 3)])
        self._heights = (0.0, 3.0)
        self._fitted: tuple[Floats, float] | None = None
        self._passes = self._make_passes() if window.quality != "plain" else None
        # Moving shadows mean drawing the level twice a frame, which only a graphics card does for nothing.
        self.figures_cast_shadows = self._passes is not None and window.quality == "full"
        if self._passes is None:
            self._use_fixed_lights()

    def cover(self, play_area: Floats, heights: tuple[float, float]) -> None:
        self._bounds, self._heights = play_area, heights
        self.invalidate()

    def invalidate(self) -> None:
        self._fitted = None

    def update(self, eye: Vec3, target: Vec3, distance: float, far: float) -> None:
        self.sky.set_pos(*eye)
        self.sky.set_scale(far * 0.5)
        if self._passes is None:
            return
        reach = max(_LEAST_REACH, distance)
        self.root.set_shader_inputs(eye=eye, haze=(*_HORIZON, 1 / (_HAZE_REACH * reach)))
        if self._is_stale(np.array(target), reach):
            self._fitted = (np.array(target), reach)
            self._draw_passes(*self._passes, self._area_round(np.array(target), reach))

    def _is_stale(self, target: Floats, reach: float) -> bool:
        if self._fitted is None:
            return True
        change = np.abs(self._area_round(target, reach) - self._area_round(*self._fitted)).max()
        return bool(change > 0.3 * reach)

    def _area_round(self, target: Floats, reach: float) -> Floats:
        low, high = self._bounds[0] - _MARGIN, self._bounds[1] + _MARGIN
        half = np.minimum((high - low) / 2, reach)
        centre = np.clip(target, low + half, np.maximum(high - half, low + half))
        area = np.array([centre - half, centre + half])
        area[:, 2] = self._heights[0] - 1, self._heights[1] + 1
        return area

    def _make_passes(self) -> "tuple[_DepthPass, _DepthPass] | None":
        pixels = 2048 if self._window.is_software else 4096
        sun = _DepthPass(self._window, self.root, pixels, SUN_CAMERA)
        sky = _DepthPass(self._window, self.root, _SKYLINE_PIXELS, SKY_CAMERA)
        if sun.buffer is None or sky.buffer is None:
            return None
        sun.texture.set_minfilter(SamplerState.FT_shadow)
        sun.texture.set_magfilter(SamplerState.FT_shadow)
        self._skyline = Texture("skyline")
        self._skyline.setup_2d_texture(sky.pixels, sky.pixels, Texture.T_unsigned_short, Texture.F_r16)
        self.root.set_shader(lit_shader(soft=self._window.quality == "full"))
        self.root.set_shader_inputs(
            shadow_map=sun.texture,
            skyline=self._skyline,
            sun=as_vec3(_TOWARDS_SUN),
            glow=(0, 0, 0),
            capped=0.0,
            ruled=0.0,
        )
        return sun, sky

    def _draw_passes(self, sun: "_DepthPass", sky: "_DepthPass", area: Floats) -> None:
        to_sun, sun_size = sun.fit(area, _TOWARDS_SUN, (0, 0, 1))
        to_sky, sky_size = sky.fit(area, np.array([0.0, 0.0, 1.0]), (0, 1, 0))
        texel = float(max(sun_size[0], sun_size[2])) / sun.pixels
        self.root.set_shader_inputs(
            to_sun=to_sun, to_sky=to_sky, shadow_texel=(texel, 1 / sun.pixels), sky_depth=float(sky_size[1])
        )
        base = self._window.base
        for output in (sun.buffer, sky.buffer):
            output.set_active(True)
        was_active = base.win.is_active()
        base.win.set_active(False)
        self._window.render()
        base.win.set_active(was_active)
        sky.buffer.set_active(False)
        sun.buffer.set_active(self.figures_cast_shadows)
        blur = _SKYLINE_BLUR * sky.pixels / sky_size[[2, 0]]
        skyline = gaussian_filter(sky.depths(), np.clip(blur, 0.6, 12), truncate=2.5)
        self._skyline.set_ram_image((skyline * 65535).astype(np.uint16).tobytes())

    def _use_fixed_lights(self) -> None:
        ambient = AmbientLight("sky")
        ambient.set_color((0.52, 0.54, 0.60, 1))
        self.root.set_light(self.root.attach_new_node(ambient))
        for towards, colour in (
            (_TOWARDS_SUN, (0.58, 0.54, 0.45, 1)),
            ((0.9, 0.2, 0.2), (0.1, 0.11, 0.14, 1)),
        ):
            light = DirectionalLight("sun")
            light.set_color(colour)
            light.set_direction((-towards[0], -towards[1], -towards[2]))
            self.root.set_light(self.root.attach_new_node(light))


class _DepthPass:
    """The depths of the lit scene, seen from far away in one direction."""

    def __init__(self, window: Window, scene: NodePath, pixels: int, mask: BitMask32) -> None:
        self._base = base = window.base
        self.pixels = pixels
        wanted = FrameBufferProperties()
        wanted.set_depth_bits(24)
        size, flags = WindowProperties(size=(pixels, pixels)), GraphicsPipe.BF_refuse_window
        self.buffer: Any = base.graphicsEngine.make_output(
            base.pipe, "depth", -10, wanted, size, flags, base.win.get_gsg(), base.win
        )
        self.texture = Texture("depth")
        self._lens = OrthographicLens()
        camera = Camera("depth", self._lens)
        camera.set_camera_mask(mask)
        camera.set_scene(scene)
        camera.set_initial_state(
            RenderState.make(
                ShaderAttrib.make().set_shader_off(10),
                ColorWriteAttrib.make(ColorWriteAttrib.C_off),
                CullFaceAttrib.make(CullFaceAttrib.M_cull_none),
                override=10,
            )
        )
        self._camera = scene.attach_new_node(camera)
        if self.buffer is not None:
            self.buffer.add_render_texture(
                self.texture, GraphicsOutput.RTM_bind_or_copy, GraphicsOutput.RTP_depth
            )
            self.buffer.set_clear_color_active(False)
            self.buffer.make_display_region().set_camera(self._camera)
            self.buffer.set_active(False)

    def fit(self, area: Floats, towards: Floats, up: Vec3) -> tuple[LMatrix4, Floats]:
        """Aim at a box. Returns the matrix from the world to the texture, and the metres that it spans."""
        self._camera.set_pos(0, 0, 0)
        self._camera.look_at(LPoint3(*-towards), LVector3(*up))
        axes = np.array(self._camera.get_mat())[:3, :3]
        corners = np.array(list(itertools.product(*area.T))) @ axes.T
        low, high = corners.min(0), corners.max(0)
        size = high - low
        self._camera.set_pos(*((low + high) / 2 @ axes))
        self._lens.set_film_size(size[0], size[2])
        self._lens.set_near_far(-size[1] / 2, size[1] / 2)
        to_clip = self._base.render.get_mat(self._camera) * self._lens.get_projection_mat()
        return to_clip * LMatrix4.scale_mat(0.5) * LMatrix4.translate_mat(0.5, 0.5, 0.5), size

    def depths(self) -> Floats:
        """From 0 (nearest) to 1, in rows from the bottom."""
        self._base.graphicsEngine.extract_texture_data(self.texture, self._base.win.get_gsg())
        is_float = self.texture.get_component_type() == Texture.T_float
        kind = np.dtype(f"{'f' if is_float else 'u'}{self.texture.get_component_width()}")
        values = np.frombuffer(bytes(self.texture.get_ram_image()), kind)
        self.texture.clear_ram_image()
        if values.size != self.pixels**2:
            return np.ones((self.pixels, self.pixels))
        depths: Floats = values.reshape(self.pixels, -1) / (1.0 if is_float else float(np.iinfo(kind).max))
        return depths


def _sky_dome(sides: int = 24) -> NodePath:
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    vertices = [
        (np.sqrt(1 - z * z) * np.cos(angle), np.sqrt(1 - z * z) * np.sin(angle), z)
        for z, _ in _SKY_BANDS
        for angle in angles
    ]
    colours = [(*colour, 1.0) for _, colour in _SKY_BANDS for _ in angles]
    faces = []
    for band, side in itertools.product(range(len(_SKY_BANDS) - 1), range(sides)):
        a, b = band * sides + side, band * sides + (side + 1) % sides
        faces += [(a, a + sides, b), (b, a + sides, b + sides)]
    dome = mesh_node("sky", vertices, faces, colours)
    dome.set_bin("background", 0)
    dome.set_depth_write(False)
    dome.set_depth_test(False)
    return dome
