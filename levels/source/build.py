"""Build levels in Blender, and write each beside this folder.

    blender --background --python levels/source/build.py -- [NAME ...] [--out FOLDER] [--blend]

With no NAME, it builds again those that are there. Python with the `bpy` package can run it too.
`--blend` also saves the scene, to open and edit.
"""

import argparse
import importlib
import sys
from pathlib import Path

import bpy

LEVELS = Path(__file__).resolve().parent.parent
NAMES = sorted(path.stem for path in LEVELS.glob("*.glb"))


def build(name: str, folder: Path, *, keep_blend: bool) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    importlib.import_module(f"source.{name.replace('-', '_')}").build()
    bpy.ops.export_scene.gltf(
        filepath=str(folder / f"{name}.glb"),
        export_extras=True,
        export_force_sampling=False,
        export_image_format="JPEG",
        export_image_quality=85,
    )
    if keep_blend:
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / f"{name}.blend"))


def main() -> None:
    parser = argparse.ArgumentParser(description="Build levels.")
    parser.add_argument("names", nargs="*", default=NAMES, metavar="NAME", help=", ".join(NAMES))
    parser.add_argument("--out", type=Path, default=LEVELS)
    parser.add_argument("--blend", action="store_true")
    options = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])
    options.out.mkdir(parents=True, exist_ok=True)
    sys.path.insert(0, str(LEVELS))
    for name in options.names:
        if not (LEVELS / "source" / f"{name.replace('-', '_')}.py").is_file():
            parser.error(f"there is no level called {name}; choose from {', '.join(NAMES)}")
        build(name, options.out.resolve(), keep_blend=options.blend)


if __name__ == "__main__":
    main()
