"""Reading a .blend by having the user's Blender export it, as the extension's button would."""

import glob
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from defilade.engine.errors import InputError
from defilade.engine.files import is_on_a_share
from defilade.engine.importing.export_stamp import left_out_problems
from defilade.engine.importing.gltf.reader import read_gltf
from defilade.engine.importing.level_files import printable, read_bytes
from defilade.engine.importing.source import SourceScene
from defilade.engine.overwriting import note_input

EXPORT_SCRIPT = Path(__file__).with_name("blender_export.py")

_SIGNATURES = (b"BLENDER", b"\x1f\x8b", b"\x28\xb5\x2f\xfd")  # plain, gzip and Zstandard
_USUAL_PLACES = (
    "blender",
    "$ProgramFiles/Blender Foundation/Blender*/blender.exe",
    "$LOCALAPPDATA/Programs/Blender Foundation/Blender*/blender.exe",
    "${ProgramFiles(x86)}/Steam/steamapps/common/Blender/blender.exe",
    "/Applications/Blender*.app/Contents/MacOS/Blender",
    "~/Applications/Blender*.app/Contents/MacOS/Blender",
    "~/Library/Application Support/Steam/steamapps/common/Blender/Blender.app/Contents/MacOS/Blender",
)
_INSIDE_A_FOLDER = ("Contents/MacOS/Blender", "blender.exe", "blender")
_USED_FILE = re.compile(rb'^Uses the file (".*")\s*$', re.MULTILINE)  # as the export script prints it
_LONGEST_EXPORT = 600  # seconds


def read_blend(path: Path, blender: str | None) -> SourceScene:
    if not read_bytes(path).startswith(_SIGNATURES):
        raise InputError("is not a Blender file. Save it again from Blender.")
    program = _find_blender(blender)
    with tempfile.TemporaryDirectory(prefix="defilade-") as folder:
        exported = Path(folder) / "level.glb"
        # The order matters: Blender acts on each argument as it comes to it.
        command = [
            program, "--background", "--factory-startup", "--disable-autoexec", str(path.absolute()),
            "--python-exit-code", "1", "--python", str(EXPORT_SCRIPT), "--", str(exported),
        ]  # fmt: skip
        finished = _run(command)
        if finished.returncode or not exported.is_file():
            raise InputError(
                f"could not be exported by {program} ({_last_words(finished)}). "
                "Open it in Blender 4.2 or newer, and save or export it from there."
            )
        for used in map(json.loads, _USED_FILE.findall(finished.stdout)):
            if not is_on_a_share(used):
                note_input(used)
        scene = read_gltf(read_bytes(exported), exported.parent)
    return replace(scene, problems=(*scene.problems, *left_out_problems(scene.properties)))


def _find_blender(setting: str | None) -> str:
    # Not through Path, which would make "./tool" a name to look for on the PATH.
    given = os.path.expanduser(setting or "")  # noqa: PTH111
    for name in (given, *(f"{given}/{inner}" for inner in _INSIDE_A_FOLDER)) if given else _usual_places():
        if program := shutil.which(name):
            note_input(program)
            return program
    missing = (
        f'"{setting}" is not a program' if setting else "there is none on the PATH or in its usual folders"
    )
    raise InputError(
        f"needs Blender to be read, and {missing}. "
        "Give its path with --set blender=PATH, or export the level as .glb."
    )


def _usual_places() -> Iterator[str]:
    """Where several versions stand side by side, the newest comes first."""
    for place in _USUAL_PLACES:
        expanded = os.path.expanduser(os.path.expandvars(place))  # noqa: PTH111
        found = glob.glob(glob.escape(expanded).replace("[*]", "*")) if "*" in place else [expanded]  # noqa: PTH207
        yield from sorted(found, key=_version, reverse=True)


def _version(path: str) -> list[int]:
    """One with no number in its name is the one that its owner keeps up to date."""
    numbered = re.search(r"Blender[ _-]*(\d+)\.(\d+)", path)
    return [int(number) for number in numbered.groups()] if numbered else [sys.maxsize]


def _run(command: list[str]) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_LONGEST_EXPORT)
    except subprocess.TimeoutExpired as error:
        raise InputError(
            f"took Blender more than {_LONGEST_EXPORT} s to export. Export it as .glb from Blender."
        ) from error
    except OSError as error:
        raise InputError(
            f"needs Blender, but {command[0]} did not start ({error.strerror or error})."
        ) from error


def _last_words(finished: subprocess.CompletedProcess[bytes]) -> str:
    lines = (finished.stdout + b"\n" + finished.stderr).decode(errors="replace").strip().splitlines()
    errors = [line for line in lines if "error" in line.lower() and "script failed" not in line]
    return printable((errors or lines or [f"exit status {finished.returncode}"])[-1].strip())
