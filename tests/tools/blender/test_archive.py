import tomllib
import zipfile
from pathlib import Path

import pytest

from defilade.engine.errors import InputError
from defilade.tools.blender import ARCHIVE_NAME, build_extension

ROOT = Path(__file__).parents[3]


def test_the_zip_is_an_extension_of_this_version(tmp_path):
    assert build_extension(tmp_path) == tmp_path / ARCHIVE_NAME
    with zipfile.ZipFile(tmp_path / ARCHIVE_NAME) as archive:
        manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
        assert {"__init__.py", "blender_export.py"} <= set(archive.namelist())
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert manifest["version"] == version
    assert f'__version__ = "{version}"' in (ROOT / "cmake/defilade/__init__.py").read_text()


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot be written"):
        build_extension(tmp_path / "file" / "extension.zip")
