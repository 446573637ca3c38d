"""Reading a .blend by having the user's Blender export it, as the extension's button would."""

import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from defilade.engine.errors import InputError
from defilade.engine.importing.export_stamp import left_out_problems
from defilade.engine.importing.gltf.reader import read_gltf
from defilade.engine.importing.level_files import printable, read_bytes
from defilade.engine.importing.source import SourceScene

EXPORT_SCRIPT = Path(__file__).with_name("blender_export.py")

_SIGNATURES = (b"BLENDER", b"\x1f\x8b", b"\x28\xb5\x2f\xfd")  # plain, gzip and Zstandard
_USUAL_PLACES = ("blender", "/Applications/Blender.app/Contents/MacOS/Blender")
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
        scene = read_gltf(read_bytes(exported), exported.parent)
    return replace(scene, problems=(*scene.problems, *left_out_problems(scene.properties)))


def _find_blender(setting: str | None) -> str:
    wanted = (str(Path(setting).expanduser()),) if setting else _USUAL_PLACES
    for name in wanted:
        if program := shutil.which(name):
            return program
    missing = f'"{setting}" is not a program' if setting else "there is none on the PATH"
    raise InputError(
        f"needs Blender to be read, and {missing}. "
        "Give its path with --set blender=PATH, or export the level as .glb."
    )


def _run(command: list[str]) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_LONGEST_EXPORT)
    except subprocess.TimeoutExpired as error:
        raise InputError(
            f"took Blender more than {_LONGEST_EXPORT} s to export. Export it as .glb from Blender."
        ) from error
    except OSError as error:
        raise InputError(f"needs Blender, but {command[0]} did not start ({error.strerror}).") from error


def _last_words(finished: subprocess.CompletedProcess[bytes]) -> str:
    lines = (finished.stdout + b"\n" + finished.stderr).decode(errors="replace").strip().splitlines()
    errors = [line for line in lines if "error" in line.lower() and "script failed" not in line]
    return printable((errors or lines or [f"exit status {finished.returncode}"])[-1].strip())
