"""The levels that ship with Defilade. `source/` holds the Blender scripts that build them."""

from pathlib import Path

from defilade.engine.errors import InputError, suggestion

__all__ = ["DEFAULT_LEVEL", "find_level", "shipped_levels"]

DEFAULT_LEVEL = "courtyard"
_SUFFIXES = (".glb", ".gltf", ".obj", ".blend")


def shipped_levels() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.glb"))}


def find_level(name_or_path: str | Path) -> Path:
    """Return the file that a user means: a path if it exists, else a shipped level of that name."""
    path, shipped = Path(name_or_path), shipped_levels()
    name = str(name_or_path).lower().replace("_", "-")
    try:
        if path.is_file():
            return path
        if name in shipped:
            return shipped[name]
        cause = "this is a folder, not a level file" if path.is_dir() else "no such file"
        folder = path if path.is_dir() else path.parent
        nearby = [str(file) for file in sorted(folder.glob("*")) if file.suffix.lower() in _SUFFIXES]
    except (OSError, ValueError) as error:
        raise InputError(f"{name_or_path}: cannot be read ({error}). Check the path.") from error
    hint = suggestion(path.stem.lower(), shipped) or _nearest_file(path, nearby)
    raise InputError(
        f"{name_or_path}: {cause}.{hint} Give a {', '.join(_SUFFIXES)} file, "
        f"or a shipped level: {', '.join(shipped)}."
    )


def _nearest_file(path: Path, nearby: list[str]) -> str:
    if len(nearby) == 1 and path.is_dir():
        return f' Did you mean "{nearby[0]}"?'
    return suggestion(path.name, [Path(file).name for file in nearby], cutoff=0.75)
