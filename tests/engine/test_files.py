import errno
import subprocess
import sys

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


WRITING = """
import sys, pathlib
from defilade.engine.files import atomic_writer
with atomic_writer(pathlib.Path(sys.argv[1])) as file:
    print(flush=True)
    file.write(sys.stdin.buffer.read())
"""


@pytest.mark.skipif(sys.platform == "win32", reason="there a draft must be two seconds old to be cleared")
def test_a_killed_writers_draft_is_cleared_by_the_next_and_a_live_ones_is_not(tmp_path):
    def writer(name):
        command = [sys.executable, "-c", WRITING, tmp_path / name]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        process.stdout.readline()
        return process

    (tmp_path / "film.part").write_text("the user's own")
    with writer("live") as live, writer("killed") as killed:
        killed.kill()
        killed.wait()
        assert len(list(tmp_path.glob(".*.part"))) == 2
        write_atomically(tmp_path / "next", "")
        assert len(list(tmp_path.glob(".*.part"))) == 1
        live.communicate(b"whole")
    assert {path.name for path in tmp_path.iterdir()} == {"film.part", "live", "next"}
    assert (tmp_path / "live").read_text() == "whole"
