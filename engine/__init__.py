"""The engine: worlds, scenes, navigation, physics and map knowledge. It knows nothing of bots."""

from defilade.engine.animation import AnimationPlayer
from defilade.engine.body_shape import BodyShape
from defilade.engine.camera import Camera3D
from defilade.engine.columns import Column, ColumnComponent, Table, VectorColumn
from defilade.engine.debug_draw import DebugDraw, DebugLayer
from defilade.engine.errors import DefiladeError, InputError, Problem, UnplayableLevel
from defilade.engine.input_map import InputMap
from defilade.engine.limits import Limits
from defilade.engine.packed_scene import PackedNode, PackedScene
from defilade.engine.scene_tree import ChildOf, Groups, Name, Node, SceneTree
from defilade.engine.streams import Stream
from defilade.engine.transform import Transform
from defilade.engine.tween import Tween
from defilade.engine.world import World

__all__ = [
    "AnimationPlayer",
    "BodyShape",
    "Camera3D",
    "ChildOf",
    "Column",
    "ColumnComponent",
    "DebugDraw",
    "DebugLayer",
    "DefiladeError",
    "Groups",
    "InputError",
    "InputMap",
    "Limits",
    "Name",
    "Node",
    "PackedNode",
    "PackedScene",
    "Problem",
    "SceneTree",
    "Stream",
    "Table",
    "Transform",
    "Tween",
    "UnplayableLevel",
    "VectorColumn",
    "World",
]
