import errno

import pytest

from defilade.engine import InputError
from defilade.engine.files import atomic_writer, write_atomically


@pytest.mark.parametrize(
    ("raised", "seen"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt),
        (OSError(errno.ENOSPC, "No space left on device"), InputError),
        (FileNotFoundError(errno.ENOENT, "No such file", "a plugin's own"), FileNotFoundError),
    ],
)
def test_a_failed_write_leaves_the_old_file_alone(tmp_path, raised, seen):
    write_atomically(tmp_path / "out", "old")
    with pytest.raises(seen), atomic_writer(tmp_path / "out") as file:
        file.write(b"half")
        raise raised
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write_atomically(tmp_path / "link", "new")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "real").read_text() == "new"


def test_a_folder_is_not_a_file(tmp_path):
    with pytest.raises(InputError, match="cannot be written"):
        write_atomically(tmp_path, "text")
