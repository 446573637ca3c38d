import io

import pytest
from PIL import Image


def look(alpha=1, transmission=0, roughness=0.1, **fields):
    pbr = {"baseColorFactor": [1, 1, 1, alpha], "roughnessFactor": roughness}
    passing = {"KHR_materials_transmission": {"transmissionFactor": transmission}}
    return {"pbrMetallicRoughness": pbr, "extensions": passing} | fields


def outcome(gltf, material, name="Pane", **markup):
    """The share of sight that it stops, and whether a warning names it."""
    gltf.node(name, gltf.square(material=gltf.add("materials", **material)), extras=markup)
    level = gltf.load()
    named = any(name in p.message and "see-through" in p.message for p in level.problems)
    return level.parts[0].surface.concealment, named


@pytest.mark.parametrize(
    ("material", "expected"),
    [
        (look(transmission=1), (0, False)),
        (look(transmission=1, roughness=0.9), (1, True)),
        (look(transmission=0.4), (1, True)),
        (look(0.3, alphaMode="BLEND"), (1, True)),
        (look(1, alphaMode="BLEND"), (1, False)),
        (look(0.3), (1, False)),
        (look(0.6, alphaMode="MASK", alphaCutoff=0.7), (1, True)),
        (look(0.6, alphaMode="MASK"), (1, False)),
    ],
)
def test_what_is_drawn_see_through_is_seen_through_or_named(gltf, material, expected):
    assert outcome(gltf, material) == expected


@pytest.mark.parametrize(("alpha", "named"), [(0, True), (255, False)])
def test_a_cut_out_texture_is_named_only_if_it_has_holes(gltf, alpha, named):
    Image.new("RGBA", (2, 2), (9, 9, 9, alpha)).save(encoded := io.BytesIO(), "PNG")
    texture = gltf.add("textures", source=gltf.add("images", bufferView=gltf.view(encoded.getvalue())))
    material = {"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}}
    assert outcome(gltf, material) == (1, named)


@pytest.mark.parametrize(
    ("name", "markup", "expected"),
    [
        ("Pane", {"surface": "wall"}, (1, False)),
        ("Pane", {"concealment": 0.5}, (0.5, False)),
        ("Pane-concealment", {}, (1, False)),
        ("Pane", {"surface": "door"}, (1, True)),
        ("Pane", {"surface": "door", "concealment": 1}, (1, False)),
    ],
)
def test_markup_wins_over_a_materials_look(gltf, name, markup, expected):
    assert outcome(gltf, look(transmission=1), name, **markup) == expected


def test_a_look_that_changes_no_play_keeps_the_digest(gltf):
    outcome(gltf, look(alphaMode="MASK"))
    digest = gltf.load().digest
    gltf["materials"][0] = look(transmission=0.4, alphaMode="MASK", alphaCutoff=0.2)
    assert gltf.load().digest == digest
