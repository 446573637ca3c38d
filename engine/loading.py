"""Finds a user's object by a reference such as `module:name` or `folder/file.py:name`."""

import importlib
import importlib.util
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from defilade.engine.errors import InputError, suggestion


def load_object(reference: str, default_name: str = "") -> Any:
    where, name = _split(reference, default_name)
    try:
        module = _module(where)
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and where.startswith(str(error.name)):
            raise InputError(
                f'"{reference}": there is no module "{where}". Put it in this folder, or give its path.'
            ) from error
        place = error if isinstance(error, SyntaxError) else traceback.extract_tb(error.__traceback__)[-1]
        raise InputError(
            f'"{reference}" failed to load: {type(error).__name__}: {error}. '
            f"Mend {place.filename}, line {place.lineno}."
        ) from error
    if not hasattr(module, name):
        raise InputError(f'"{reference}": {where} has no "{name}".{suggestion(name, dir(module))}')
    return getattr(module, name)


def source_file(reference: str) -> Path | None:
    """The file behind a reference that has been loaded."""
    file = getattr(sys.modules.get(_module_name(_split(reference, "any")[0])), "__file__", None)
    return Path(file) if file else None


def forget(reference: str) -> None:
    """Make the next `load_object` read the file again."""
    if file := source_file(reference):
        # Bytecode is dated to the second, so a quick second save would go unseen.
        Path(importlib.util.cache_from_source(str(file))).unlink(missing_ok=True)
        del sys.modules[_module_name(_split(reference, "any")[0])]


def _split(reference: str, default_name: str) -> tuple[str, str]:
    where, colon, name = reference.rpartition(":")
    if not colon or not name.isidentifier():
        where, name = reference, default_name
    if not where or not name:
        raise InputError(f'"{reference}" names nothing to load. Write it as module:name or file.py:name.')
    return where, name


def _module_name(where: str) -> str:
    if not where.endswith(".py"):
        return where
    path = Path(where).resolve()
    loaded = sys.modules.get(path.stem)
    # The plain name lets `import file` and a saved match find the same classes, unless it is taken.
    if loaded is None or Path(getattr(loaded, "__file__", None) or "").resolve() == path:
        return path.stem
    return f"{path.stem}@{path.parent.as_posix().replace(':', '')}"


def _module(where: str) -> ModuleType:
    name = _module_name(where)
    if name in sys.modules:
        return sys.modules[name]
    folder = str(Path(where).resolve().parent if where.endswith(".py") else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    importlib.invalidate_caches()
    if not where.endswith(".py"):
        return importlib.import_module(where)
    spec = importlib.util.spec_from_file_location(name, Path(where).resolve())
    if spec is None or spec.loader is None or not Path(where).is_file():
        raise InputError(f"{where}: there is no such file. Check the path.")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module
