"""The half of the extension's tests that runs in Blender. Each scene works in a folder and returns facts.

It installs the zip that it is given, then reads one request a line: a scene's name and its folder.
"""

import importlib
import json
import sys
import time
import traceback
from pathlib import Path
from types import SimpleNamespace

import bpy

PACKAGE = "bl_ext.user_default.defilade"


def module(name):
    return importlib.import_module(f"{PACKAGE}.{name}")


def findings():
    return bpy.context.window_manager.defilade


def box(name, at=(0, 0, 1), size=(2, 2, 2), collection=None):
    bpy.ops.mesh.primitive_cube_add(size=1, location=at, scale=size)
    made = bpy.context.object
    made.name = name
    if collection:
        bpy.context.collection.objects.unlink(made)
        collection.objects.link(made)
    return made


def collection(name):
    made = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(made)
    return made, bpy.context.view_layer.layer_collection.children[name]


def marker(kind, at):
    bpy.context.scene.cursor.location = at
    bpy.ops.defilade.add_marker(kind=kind)
    return bpy.context.object


def yard():
    box("Floor", (0, 0, -0.5), (20, 20, 1))
    box("Wall", (0, 0, 1.5), (6, 0.5, 3))
    marker("spawn_red", (0, -8, 0))
    marker("spawn_blue", (0, 8, 0))


def save(folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "level.blend"))


def export(folder):
    save(folder)
    assert bpy.ops.defilade.export() == {"FINISHED"}, findings().failure
    return [row.message for row in findings().left_out]


def finish_commands():
    """Blender runs no timers without a window."""
    while module("commands").poll():
        time.sleep(0.05)


def trap_scene():
    box("Floor", (0, 0, -0.5), (40, 40, 1))
    box("Row", (0, 10, 1)).modifiers.new("Array", "ARRAY").count = 3
    wall = box("Wall", (0, 0, 1), (8, 1, 2))
    wall.modifiers.new("Cut", "BOOLEAN").object = box("Cutter", (4, 0, 1), (4, 3, 4))
    box("Hidden", (5, 5, 1)).hide_set(True)
    box("Disabled", (7, 7, 1)).hide_viewport = True
    box("Reference", (9, 9, 1)).hide_render = True
    box("Barrier-colonly", (-9, 9, 1)).hide_set(True)
    kit, kit_layer = collection("Kit")
    box("Pillar", (100, 0, 1), collection=kit)
    kit.instance_offset = (100, 0, 0)
    for name, x in (("Instance", -10), ("Hidden instance", -14)):
        bpy.ops.object.collection_instance_add(collection="Kit", location=(x, -10, 0))
        bpy.context.object.name = name
    bpy.context.object.hide_set(True)
    old, old_layer = collection("Old")
    parent, child = box("Draft", (3, -5, 0), collection=old), box("Child", (0, -1, 1), (2, 2, 2))
    child.parent = parent
    bpy.context.view_layer.update()
    kit_layer.exclude = old_layer.exclude = True
    bpy.ops.object.empty_add(type="CUBE", radius=4, location=(5, -10, 1))
    bpy.context.object.name = "region_Dock"
    curve = bpy.data.curves.new("Route", "CURVE")
    points = curve.splines.new("POLY").points
    points.add(2)
    points.foreach_set("co", (0, 0, 0, 1, 4, 0, 0, 1, 4, 3, 0, 1))
    route = bpy.data.objects.new("patrol_Dock", curve)
    route.location = (10, 10, 0)
    bpy.context.collection.objects.link(route)
    bpy.data.objects["Row"]["protection"] = 0.25


def traps(folder):
    trap_scene()
    bpy.ops.export_scene.gltf(filepath=str(folder / "plain.glb"), export_yup=False)
    return export(folder)


def scattered(folder):
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeMeshCube", "GeometryNodeInstanceOnPoints", "NodeGroupOutput")
    source, cube, scatter, result = map(tree.nodes.new, kinds)
    tree.links.new(source.outputs[0], scatter.inputs["Points"])
    tree.links.new(cube.outputs[0], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], result.inputs[0])
    for name, x in (("Shown", 10), ("Hidden", 50)):
        box(name, (x, 0, 2), (4, 4, 4)).modifiers.new("Scatter", "NODES").node_group = tree
    bpy.context.object.hide_set(True)
    return export(folder)


def centimetres(folder):
    bpy.context.scene.unit_settings.scale_length = 0.01
    box("Floor", (0, 0, -50), (2000, 2000, 100))
    box("Crate", (0, 300, 100), (100, 100, 100)).parent = bpy.context.scene.objects["Floor"]
    marker("region", (500, 0, 0))
    return export(folder)


def under(parent, child, turn=(0, 0, 0), keep_transform=True):
    bpy.context.view_layer.update()
    child.parent, child.rotation_euler = parent, turn
    if keep_transform:
        child.matrix_parent_inverse = parent.matrix_world.inverted()
    return child


def stretched(name, scale, at=(0, 0, 0)):
    made = box(name, at)
    made.scale, made.rotation_euler = scale, (0.1, 0, 0.4)
    return made


def snapshot():
    bpy.context.view_layer.update()
    objects = {item.name: (item.parent, item.matrix_world.copy(), item.data) for item in bpy.data.objects}
    return objects, bpy.context.scene.frame_current, list(bpy.data.scenes), list(bpy.data.meshes)


def sheared(folder):
    bpy.context.scene.unit_settings.scale_length = 0.5
    slab = stretched("Slab", (6, 1, 0.5))
    child = under(slab, box("Child", (3, 4, 1)), (0, 0.3, 0.8))
    under(child, stretched("Grandchild", (-1, 2, 3), (5, 5, 5)), (1, 0, 0.5))
    ghost = stretched("Ghost", (1, 5, 2))
    under(ghost, box("Orphan", (1, 1, 1)), (0, 0, 0.7), keep_transform=False)
    ghost.hide_set(True)
    spawn = under(child, marker("spawn_red", (7, -3, 0)), (0, 0, 1))
    curve = bpy.data.curves.new("Route", "CURVE")
    curve.splines.new("POLY").points.add(1)
    curve.splines[0].points.foreach_set("co", (4, 0, 0, 1, 4, 3, 0, 1))
    route = under(slab, bpy.data.objects.new("patrol_Dock", curve), (0, 0, 0.6))
    bpy.context.collection.objects.link(route)
    kit, kit_layer = collection("Kit")
    under(box("Post", (9, 0, 1), collection=kit), box("Sign", (9, 1, 2), collection=kit), (0, 0, 1))
    kit.instance_offset = (9, 0, 0)
    bpy.ops.object.collection_instance_add(collection="Kit", location=(-5, 2, 0))
    under(under(slab, bpy.context.object, (0, 0, 0.9)), box("Lamp", (-5, 2, 4)), (0, 0, 0.2))
    bpy.ops.object.armature_add(location=(0, 9, 0))
    rig = bpy.context.object
    rig.scale, rig.pose.bones[0].location = (1, 3, 1), (2, 0, 0)
    flag = under(rig, box("Flag", (0, 9, 3)), (0, 0, 0.5))
    flag.parent_type, flag.parent_bone = "BONE", "Bone"
    bpy.context.view_layer.update()
    kit_layer.exclude = True
    before = snapshot()
    export(folder)
    return {
        "unchanged": snapshot() == before,
        "corners": {
            each.object.name: [list(each.matrix_world @ v.co / 2) for v in each.object.data.vertices]
            for each in bpy.context.evaluated_depsgraph_get().object_instances
            if each.object.type == "MESH" and each.object.name != "Ghost"
        },
        "spawn": list(spawn.matrix_world.translation / 2),
        "route": [list(route.matrix_world @ point.co.xyz / 2) for point in curve.splines[0].points],
    }


def animated(folder):
    bpy.context.scene.unit_settings.scale_length = 0.5
    lifts = [
        box("Plain-lift"),
        under(stretched("Shaft", (4, 1, 2)), box("Turned-lift", (9, 0, 1)), (0, 0, 1)),
    ]
    fan = box("Fan", (0, 9, 1))
    for frame, height in ((1, 1), (49, 1), (97, 7)):
        for lift in lifts:
            lift.location.z = height
            lift.keyframe_insert("location", frame=frame)
        fan.rotation_euler.z = height
        fan.keyframe_insert("rotation_euler", frame=frame)
    bpy.context.scene.frame_set(5)
    fan.rotation_euler.z = 0.3  # a change with no key, which stepping through the frames would undo
    before = snapshot()
    export(folder)
    return snapshot() == before


def hidden_colliders(folder):
    box("Floor")
    hidden = [
        box(name) for name in ("A-colonly2", "B_colonly_1", "C-colonly-door", "D-ladder", "E", "F", "G")
    ]
    hidden[-3].data.name = "E-convcolonly"
    hidden[-2].data.materials.append(bpy.data.materials.new("Clip-colonly"))
    bpy.ops.object.empty_add()
    hidden[-1].parent, bpy.context.object.name = bpy.context.object, "Clips-colonly"
    for item in hidden:
        item.hide_set(True)
    return export(folder)


def all_markup(folder):
    box("Floor", (0, 0, -0.5), (80, 80, 1))
    for i, kind in enumerate(module("markers").KINDS):
        marker(kind, (i, 2, 0))
    marker("site", (0, 9, 0))
    for i, preset in enumerate(module("surfaces").PRESETS):
        box(preset, (3 * i, -9, 1))
        bpy.ops.defilade.set_preset(preset=preset)
    for key in module("surfaces").KEYS:
        bpy.ops.defilade.add_property(key=key)
    bpy.ops.defilade.remove_property(key="explosive")
    box("Hedge", (0, -20, 1)).data.materials.append(bpy.data.materials.new("Leaves"))
    bpy.ops.defilade.set_preset(preset="bush", on_material=True)
    return export(folder)


def fixtures(folder):
    yard()
    made = {}
    for name, at, size, presets in (
        ("Swinging", (-6, 0, 1), (1.4, 0.1, 2), ["door"]),
        ("Sliding", (6, 0, 1), (1.4, 0.1, 2), ["lift", "door"]),
        ("Rungs", (0, -0.3, 1.5), (0.6, 0.1, 3), ["ladder"]),
        ("Hoist-lift", (0, 3, 0.1), (2, 2, 0.2), ["lift", "lift"]),
        ("Ferry", (6, 6, 0.1), (2, 2, 0.2), ["lift"]),
    ):
        made[name] = box(name, at, size)
        if name == "Ferry":
            for frame, y in ((49, 2), (1, 6)):
                made[name].location.y = y
                made[name].keyframe_insert("location", frame=frame)
        for preset in presets:
            bpy.ops.defilade.set_preset(preset=preset)
    made["Swinging"]["locked"], made["Sliding"]["slide"], made["Hoist-lift"]["speed"] = True, "up", 1.5
    export(folder)
    return {name: dict(item.items()) for name, item in made.items()}


def mission(folder):
    yard()
    door = box("Gate-door", (5, 0, 1), (1.4, 0.1, 2))
    wave = marker("spawn_blue", (4, 8, 0))
    for preset in module("triggers").PRESETS:
        for item in (door, wave):
            item.select_set(True)
        bpy.ops.defilade.add_trigger(preset=preset)
    for key in module("properties").TRIGGER_PROPERTIES:
        bpy.ops.defilade.add_trigger_property(key=key)
    export(folder)
    return list(bpy.context.object.keys())


def saving(folder):
    yard()
    save(folder)
    exported_unasked = (folder / "level.glb").exists()
    bpy.context.scene.defilade_settings.export_on_save = True
    save(folder)
    bpy.ops.wm.open_mainfile(filepath=str(folder / "level.blend"))
    box("Crate")
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.transform.translate(value=(5, 0, 0))
    bpy.ops.wm.save_mainfile()
    return {"exported_unasked": exported_unasked, "mode": bpy.context.mode}


def failures(folder):
    yard()
    messages = []

    def attempt(operator):
        messages.append(findings().failure if operator() == {"CANCELLED"} else "")

    attempt(bpy.ops.defilade.export)
    save(folder)
    bpy.context.scene.defilade_settings.path = "//level.blend/inside.glb"
    attempt(bpy.ops.defilade.export)
    bpy.context.scene.defilade_settings.path = ""
    bpy.context.preferences.addons[PACKAGE].preferences.program = str(folder / "absent")
    attempt(bpy.ops.defilade.view)
    return messages


def viewing(folder):
    yard()
    bpy.context.preferences.addons[PACKAGE].preferences.program = str(folder / "viewer")
    bpy.context.scene.defilade_settings.path = "//a $(name); b"
    save(folder)
    bpy.ops.defilade.view()
    bpy.ops.defilade.view()
    (folder / "close").touch()
    finish_commands()
    return findings().failure


def checking(folder):
    yard()
    stray = marker("spawn_red", (3, -8, 9))
    stray.parent = box("Props/Old", (0, 0, 0), (0.2, 0.2, 0.2))
    save(folder)
    bpy.ops.defilade.check()
    finish_commands()
    assert not findings().failure, findings().failure
    index = next(i for i, row in enumerate(findings().problems) if stray.name in row.message)
    bpy.ops.defilade.go_to(source="problems", index=index)
    return [item.name for item in bpy.context.selected_objects]


def playtesting(folder):
    yard()
    box("Tower", (5, 5, 1))
    scene, facts = bpy.context.scene, {}
    before = set(scene.objects)

    def drawn():
        return {item.name: len(item.data.polygons) for item in set(scene.objects) - before}

    bpy.ops.defilade.open_playtest(filepath=str(folder / "bad.json"))
    facts["refusal"] = findings().failure
    bpy.ops.defilade.open_playtest(filepath=str(folder / "playtest.json"))
    facts["presence"] = drawn()
    bpy.ops.defilade.show_findings(heat_map="deaths")
    facts["deaths"] = drawn()
    bpy.ops.defilade.go_to(source="playtest", index=0)
    facts["selected"] = [item.name for item in bpy.context.selected_objects]
    bpy.ops.defilade.hide_bake()
    facts["left_out"], facts["kept"] = export(folder), drawn()
    bpy.ops.defilade.hide_findings()
    return facts | {"left": drawn()}


def finding(folder):
    yard()
    bpy.data.objects.remove(bpy.data.objects["Wall"])
    save(folder)
    bpy.ops.defilade.check()
    finish_commands()
    checked = [row.message for row in findings().checked]
    bpy.context.scene.defilade_settings.matches = 1
    bpy.context.scene.defilade_settings.mode = "retake"
    bpy.ops.defilade.playtest()
    finish_commands()
    assert not findings().failure, findings().failure
    heat = [item.name for item in bpy.context.scene.objects if item.name.startswith("Heat")]
    return {"checked": checked, "played": [row.message for row in findings().playtest], "heat": heat}


def baking(folder):
    yard()
    save(folder)
    before = set(bpy.context.scene.objects)
    bpy.ops.defilade.show_bake()
    finish_commands()
    assert not findings().failure, findings().failure
    drawn = set(bpy.context.scene.objects) - before
    areas = {item.name: sum(face.area for face in item.data.polygons) for item in drawn}
    bpy.ops.export_scene.gltf(filepath=str(folder / "plain.glb"))
    left_out = export(folder)
    bpy.ops.defilade.hide_bake()
    return {"areas": areas, "left_out": left_out, "restored": set(bpy.context.scene.objects) == before}


class Layout:
    """Stands in for a layout, which exists only in a window, and checks each call as Blender would."""

    def __init__(self, seen):
        self.seen = seen

    def __getattr__(self, name):
        parameters = bpy.types.UILayout.bl_rna.functions[name].parameters

        def call(*arguments, **options):
            assert set(options) <= set(parameters.keys())
            assert "icon" not in options or options["icon"] in parameters["icon"].enum_items
            self.seen.append(options.get("text", ""))
            if name in ("prop", "prop_search"):
                arguments[0].path_resolve(arguments[1])
            if name.startswith("operator"):
                self.seen.append(arguments[0])
                return bpy.context.window_manager.operator_properties_last(arguments[0])
            return Layout(self.seen)

        return call


def drawing(folder):
    yard()
    box("Spare").hide_set(True)
    export(folder)
    hedge = box("Hedge")
    hedge.data.materials.append(bpy.data.materials.new("Leaves"))
    bpy.ops.defilade.add_property(key="protection", on_material=True)
    findings().heat, findings().playtest.add().message = "{}", "Nobody goes there."
    problem = findings().problems.add()
    problem.severity, problem.message, findings().failure = "error", "Long enough to wrap. " * 5, "It broke."
    space = next(area.spaces[0] for area in bpy.context.window.screen.areas if area.type == "VIEW_3D")
    shared = {"scene": bpy.context.scene, "preferences": bpy.context.preferences, "space_data": space}
    seen = []
    bpy.ops.defilade.add_trigger(preset="Door")
    for active in (None, hedge, bpy.context.object, marker("cover", (0, 0, 0))):
        context = SimpleNamespace(object=active, region=SimpleNamespace(width=280), **shared)
        for panel in module("panels").CLASSES:
            panel.draw(SimpleNamespace(layout=Layout(seen)), context)
    return seen


def restarting(folder):
    bpy.ops.preferences.addon_disable(module=PACKAGE)
    gone = not hasattr(bpy.context.scene, "defilade_settings") and not bpy.app.handlers.save_post
    bpy.ops.preferences.addon_enable(module=PACKAGE)
    return gone


def serve(archive):
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    for line in sys.stdin:
        name, folder = json.loads(line)
        try:
            bpy.ops.wm.read_homefile(use_empty=True)
            bpy.context.preferences.addons[PACKAGE].preferences.program = ""
            bpy.context.scene.defilade_settings.check_on_export = False
            reply = {"facts": globals()[name](Path(folder))}
        except Exception:
            reply = {"error": traceback.format_exc()}
        print("\nREPLY", json.dumps(reply), flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
