"""What an import yields: plain geometry and markup, shared by the simulation and the viewer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from defilade.engine.animation import Channel
from defilade.engine.arrays import Floats, Vec3
from defilade.engine.errors import Problem
from defilade.engine.importing.fixtures import Fixtures
from defilade.engine.packed_scene import PackedScene
from defilade.engine.plain_data import saved_as

if TYPE_CHECKING:
    from trimesh import Trimesh

MarkerKind: TypeAlias = Literal[
    "spawn", "patrol", "patrol_area", "cover", "region", "site", "hold", "choke", "link", "area", "bounds",
    "ammo", "order", "trigger",
]  # fmt: skip


@saved_as("Surface")
@dataclass(frozen=True, slots=True)
class Surface:
    """What a mesh does to bodies, sight and shots."""

    solid: bool = True  # stops bodies
    concealment: float = 1.0  # share of sight stopped
    protection: float = 1.0  # share of a shot's damage stopped
    destructible: bool = False
    health: float = 100.0  # damage that destroys it, if destructible
    explosive: bool = False  # implies destructible
    movable: bool = False
    navigation_only: bool = False  # a "-navmesh" mesh: ground to bake, and nothing else
    area: str = ""  # the navigation area of its walkable faces
    # Not in the repr, which a level's digest is made from, so that stored matches still know their level.
    fixture: Literal["", "door", "ladder", "lift"] = field(default="", repr=False)

    @property
    def moves(self) -> bool:
        """Whether it belongs to a door or a lift, which move without the navmesh being baked again."""
        return self.fixture in ("door", "lift")

    @property
    def is_ground(self) -> bool:
        """Whether the navmesh is baked from it."""
        return self.solid or self.navigation_only

    @property
    def is_pane(self) -> bool:
        """Whether it is glass that a body can break its way through."""
        clear = self.concealment < 0.5 and self.protection < 0.5
        return self.solid and self.destructible and clear and not (self.explosive or self.fixture)

    @property
    def is_prop(self) -> bool:
        """Whether it can break or move during a match."""
        return self.destructible or self.explosive or self.movable


@dataclass(frozen=True, slots=True, eq=False)
class Material:
    name: str = ""
    colour: tuple[float, float, float, float] = (0.8, 0.8, 0.8, 1.0)  # linear RGBA
    texture: bytes | None = None  # the base colour image, still encoded
    emission: Vec3 = (0.0, 0.0, 0.0)
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    double_sided: bool = False
    # These are kept out of the repr, and so of a level's digest, as `Surface.fixture` is.
    alpha_cutoff: float = field(default=0.5, repr=False)  # a MASK material has holes where its alpha is less
    transmission: float = field(default=0.0, repr=False)  # share of light that passes through, as in glass
    frosted: bool = field(default=False, repr=False)  # it blurs or patterns the light that passes through


@dataclass(frozen=True, slots=True, eq=False)
class Part:
    """The triangles of one node that share a material, placed in the world and wound outwards."""

    node: int  # index into the packed scene
    vertices: Floats  # (n, 3)
    faces: NDArray[np.int32]  # (m, 3)
    surface: Surface = Surface()
    material: Material = field(default_factory=Material)
    visible: bool = True
    normals: NDArray[np.float32] | None = None  # (n, 3)
    uvs: NDArray[np.float32] | None = None  # (n, 2), glTF's way: v runs down the image
    colours: NDArray[np.float32] | None = None  # (n, 4), linear


@dataclass(frozen=True, slots=True, eq=False)
class Marker:
    kind: MarkerKind
    path: str  # of its node
    position: Vec3
    label: str = ""  # "A" for site_A, "Long" for region_Long, a patrol's route, an area's name
    team: str | None = None  # in lower case
    yaw: float = 0.0  # degrees
    extent: Vec3 | None = None  # half sizes of its box, turned by yaw; None if the author gave no size
    points: tuple[Vec3, ...] = ()  # a patrol's stops in order, or a link's two ends
    waits: tuple[float, ...] = ()  # seconds at each of a patrol's stops
    options: Mapping[str, Any] = field(default_factory=dict)  # parsed: weight, cost, kind, one_way, ...


@dataclass(frozen=True, slots=True)
class GeometrySummary:
    """The whole default scene as placed, before markup."""

    triangles: int
    area: float  # m²
    min: Vec3
    max: Vec3


@dataclass(frozen=True, slots=True, eq=False)
class ImportedScene:
    name: str  # for messages: the file's name
    scene: PackedScene
    parts: tuple[Part, ...]
    markers: tuple[Marker, ...]
    geometry: GeometrySummary
    problems: tuple[Problem, ...] = ()
    digest: str = ""  # of the content, whatever the file is called
    sources: tuple[Path, ...] = ()  # the file, then each external file that it uses
    scale: float = 1.0  # already applied
    area_costs: Mapping[str, float] = field(default_factory=dict)  # given on meshes and materials, by area
    fixtures: Fixtures = field(default_factory=Fixtures)
    channels: Mapping[int, tuple[Channel, ...]] = field(default_factory=dict)  # by node, of its animations
    pieces: Mapping[int, int] = field(default_factory=dict)  # by node: the prop or door that has its parts

    def mesh(self) -> "Trimesh":
        """Every visible triangle as one trimesh mesh, Z up, to measure or to export."""
        from trimesh import Trimesh, util  # takes a second to import

        visible = [Trimesh(part.vertices, part.faces, process=False) for part in self.parts if part.visible]
        return cast(Trimesh, util.concatenate(visible)) if visible else Trimesh()
