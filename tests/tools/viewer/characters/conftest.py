"""A tiny rig, as Mixamo's come: in centimetres under a scaled armature, Y up and facing +Z."""

import base64
import json
import math

import numpy as np
import pytest
import trimesh

# Each bone's parent, its joint, and the two corners of the box that it carries.
BONES = {
    "Hips": (None, (0, 95, 0), (-16, 88, -10), (16, 104, 10)),
    "Spine": ("Hips", (0, 104, 0), (-19, 104, -11), (19, 150, 11)),
    "Head": ("Spine", (0, 152, 0), (-10, 154, -10), (10, 180, 12)),
    "RightArm": ("Spine", (-25, 146, 0), (-30, 100, -5), (-20, 148, 5)),
    "RightHand": ("RightArm", (-25, 95, 0), (-29, 88, -4), (-21, 100, 4)),
    "LeftArm": ("Spine", (25, 146, 0), (20, 88, -5), (30, 148, 5)),
}
for side, x in (("Left", 9), ("Right", -9)):
    BONES[f"{side}UpLeg"] = ("Hips", (x, 92, 0), (x - 7, 50, -7), (x + 7, 90, 7))
    BONES[f"{side}Leg"] = (f"{side}UpLeg", (x, 50, 0), (x - 6, 8, -6), (x + 6, 50, 6))
    BONES[f"{side}Foot"] = (f"{side}Leg", (x, 8, 0), (x - 6, 0, -6), (x + 6, 8, 20))

# For each bone, degrees about X at even steps through a second. A number is how far the hips travel.
CLIPS = {
    "Armature|Breathing Idle": {"Head": (0, 4, 0)},
    "Armature|Rifle Run": {"LeftUpLeg": (-50, 50, -50), "RightUpLeg": (50, -50, 50), "Hips": 400},
    "Armature|Rifle Aiming Idle": {"RightArm": (-90, -90)},
    "Armature|Dying": {"Hips": (0, 90)},
    "Take 001": {"LeftArm": (-180, -180)},
}


def write_rig(path, clips=CLIPS, edit=lambda document: None):
    data, accessors, names = bytearray(), [], list(BONES)

    def stored(rows, kind, dtype="<f4"):
        rows, code = np.array(rows, dtype), {"<f4": 5126, "<u2": 5123}[dtype]
        accessors.append({"bufferView": 0, "byteOffset": len(data), "count": len(rows), "type": kind})
        accessors[-1]["componentType"] = code
        data.extend(rows.tobytes())
        return len(accessors) - 1

    def offset(name):
        parent, joint, *_ = BONES[name]
        return np.subtract(joint, BONES[parent][1] if parent else 0).tolist()

    def animation(name, bones):
        samplers, channels = [], []
        for bone, keys in bones.items():
            if isinstance(keys, tuple):
                halves = np.radians(keys) / 2
                target, output = (
                    "rotation",
                    stored([(math.sin(a), 0, 0, math.cos(a)) for a in halves], "VEC4"),
                )
            else:
                target, output = (
                    "translation",
                    stored([offset(bone), np.add(offset(bone), (0, 0, keys))], "VEC3"),
                )
            times = np.linspace(0, 1, accessors[output]["count"])
            channels.append({"sampler": len(samplers), "target": {"node": names.index(bone), "path": target}})
            samplers.append({"input": stored(times, "SCALAR"), "output": output})
        return {"name": name, "samplers": samplers, "channels": channels}

    boxes = [
        trimesh.creation.box(bounds=corners).triangles.reshape(-1, 3) for _, _, *corners in BONES.values()
    ]
    joints = np.outer(np.arange(len(BONES)).repeat(len(boxes[0])), (1, 0, 0, 0))
    attributes = {
        "POSITION": stored(np.concatenate(boxes), "VEC3"),
        "JOINTS_0": stored(joints, "VEC4", "<u2"),
        "WEIGHTS_0": stored([(1, 0, 0, 0)] * len(joints), "VEC4"),
    }
    unbound = [trimesh.transformations.translation_matrix(-np.array(bone[1])).T for bone in BONES.values()]
    nodes = [
        {
            "name": f"mixamorig:{name}",
            "translation": offset(name),
            "children": [names.index(child) for child in names if BONES[child][0] == name],
        }
        for name in names
    ]
    nodes += [{"name": "Body", "mesh": 0, "skin": 0}, {"scale": [0.01] * 3, "children": [0, len(names)]}]
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [len(nodes) - 1]}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": attributes, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0.02, 0.6, 0.02, 1]}}],
        "skins": [{"joints": list(range(len(names))), "inverseBindMatrices": stored(unbound, "MAT4")}],
        "animations": [animation(*clip) for clip in clips.items()],
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data), "uri": f"data:;base64,{base64.b64encode(data).decode()}"}],
    }
    edit(document)
    path.write_text(json.dumps(document))
    return str(path)


@pytest.fixture
def rig(tmp_path):
    """Writes one, with other `clips` or after an `edit` of its JSON, and returns its path."""
    return lambda **changes: write_rig(tmp_path / "soldier.gltf", **changes)
