"""Finds a user's object by a reference such as `module:name` or `folder/file.py:name`."""

import importlib
import importlib.util
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from defilade.engine.errors import InputError, suggestion
from defilade.engine.overwriting import Overwrite, note_input

_files: dict[str, Path] = {}  # by module name; kept when a reload fails, so that it can still be watched


def load_object(reference: str, default_name: str = "") -> Any:
    where, name = _split(reference, default_name)
    if where.endswith(".py"):
        note_input(where)
    try:
        module = _module(where)
    except (InputError, Overwrite):
        raise
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{where}.".startswith(f"{error.name}."):
            raise InputError(
                f'"{reference}": there is no module "{where}". Put it in this folder, or give its path.'
            ) from error
        raise InputError(
            f'"{reference}" failed to load: {type(error).__name__}: {error}. Mend {_place(error, where)}.'
        ) from error
    if file := getattr(module, "__file__", None):
        _files[_module_name(where)] = Path(file)
    if not hasattr(module, name):
        raise InputError(
            f'"{reference}": the module "{where}" has no "{name}".{suggestion(name, dir(module))}'
        )
    return getattr(module, name)


def is_a_model(reference: str) -> bool:
    """It names a trained model's file, which stands in for code but is not imported."""
    return reference.casefold().endswith(".onnx")


def source_file(reference: str) -> Path | None:
    """The file behind a reference that has been loaded."""
    if is_a_model(reference):
        return Path(reference) if Path(reference).is_file() else None
    name = _module_name(_split(reference, "any")[0])
    file = getattr(sys.modules.get(name), "__file__", None)
    return Path(file) if file else _files.get(name)


def forget(reference: str) -> None:
    """Make the next `load_object` read the file again."""
    if not is_a_model(reference) and (file := source_file(reference)):
        # Bytecode is dated to the second, so a quick second save would go unseen.
        with suppress(OSError):
            Path(importlib.util.cache_from_source(str(file))).unlink()
        sys.modules.pop(_module_name(_split(reference, "any")[0]), None)


def _place(error: Exception, where: str) -> str:
    """The last line that ran in the user's own file, though the error may come from a library."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}, line {error.lineno}"
    frames = traceback.extract_tb(error.__traceback__)
    first = next((frame.filename for frame in frames if frame.name == "<module>"), None)
    lines = [frame.lineno for frame in frames if frame.filename == first]
    return f"{first}, line {lines[-1]}" if lines else where


def _split(reference: str, default_name: str) -> tuple[str, str]:
    where, colon, name = reference.rpartition(":")
    if not colon or not name.isidentifier():
        where, name = reference, default_name
    if not (name and (where.endswith(".py") or all(where.split(".")))):
        raise InputError(f'"{reference}" names nothing to load. Write it as module:name or file.py:name.')
    return where, name


def _module_name(where: str) -> str:
    if not where.endswith(".py"):
        return where
    path = Path(where).resolve()
    # The plain name lets `import file` and a saved match find the same classes, unless it is taken.
    return path.stem if _is_free(path) else f"{path.stem}@{path.parent.as_posix().replace(':', '')}"


def _is_free(path: Path) -> bool:
    """A user's statistics.py must not stand in for Python's, even if that is not imported yet."""
    if loaded := sys.modules.get(path.stem):
        return Path(getattr(loaded, "__file__", None) or "").resolve() == path
    other = importlib.util.find_spec(path.stem) if path.stem.isidentifier() else None
    return other is None or other.origin is None or Path(other.origin).resolve() == path


def _module(where: str) -> ModuleType:
    name = _module_name(where)
    if name in sys.modules:
        return sys.modules[name]
    if where.endswith(".py") and not Path(where).is_file():
        raise InputError(f"{where}: there is no such file. Check the path.")
    folder = str(Path(where).resolve().parent if where.endswith(".py") else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    importlib.invalidate_caches()
    if not where.endswith(".py"):
        return importlib.import_module(where)
    spec = importlib.util.spec_from_file_location(name, Path(where).resolve())
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module
