"""The contract's exit statuses, and what an interrupted command leaves behind."""

import json
import os
import re
import signal
import subprocess
import sys
import time

import pytest

from defilade import __version__
from defilade.engine.importing import Sketch
from defilade.systems.recording import Timeline

COMMAND = [sys.executable, "-m", "defilade"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.mark.parametrize("command", [["run"], ["export", "--out", "out.json"]], ids=lambda words: words[0])
@pytest.mark.parametrize(
    ("fault", "status"), [("missing", 2), ("empty", 2), ("truncated", 2), ("no floor", 1)]
)
def test_a_bad_level_gives_one_message(defilade, yard, command, fault, status):
    if fault == "missing":
        yard.unlink()
    elif fault == "no floor":
        Sketch().box("Wall", (0, 0), (20, 0.1, 3)).save(yard)
    else:
        yard.write_bytes(yard.read_bytes()[: 300 * (fault == "truncated")])
    code, out, err = defilade(*command, yard, "--json")
    assert (code, out) == (status, "") and len(err.splitlines()) == 1 and "yard.glb" in err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--set red.dificulty=hard", 'Did you mean "red.difficulty"'),
        ("--set red.difficulty=hrad", 'Did you mean "hard"'),
        ("--set weapons.rifel.damage=30", 'Did you mean "rifle"'),
        ("--set red.cover", "KEY=VALUE"),
        ("--set red.brain=absent:brain", 'no module "absent"'),
        ("--bots five", "5v5"),
        ("--mode deathmach", 'Did you mean "deathmatch"'),
        ("--settings absent.toml", "absent.toml"),
        ("--plugin absent.py", "absent.py"),
        ("--seconds nan", "--seconds"),
        ("--scale 0", "scale"),
        ("--trace yard.glb", "another name"),
    ],
)
def test_bad_usage_exits_2_with_its_cure(defilade, yard, options, message):
    code, out, err = defilade("run", yard, *options.split())
    assert (code, out) == (2, "") and message in err


def test_a_new_weapon_that_is_used_is_no_misspelling(defilade):
    changes = ["--set", "weapons.rifle2.damage=30", "--set", "kinds.rifleman.weapon=rifle2"]
    code, out, err = defilade("settings", "--json", *changes)
    assert (code, err) == (0, "") and json.loads(out)["weapons.rifle2.damage"] == 30


def test_listed_settings_read_back(defilade, tmp_path):
    changes = ["--set", "kinds.éclaireur lourd.health=5", "--set", r"blender=C:\tools\blender.exe"]
    (tmp_path / "all.toml").write_text(defilade("settings", *changes)[1], encoding="utf-8")
    read_back = json.loads(defilade("settings", "--json", "--settings", "all.toml")[1])
    assert read_back == json.loads(defilade("settings", "--json", *changes)[1])


def test_an_export_never_replaces_its_level(defilade, yard):
    before = yard.read_bytes()
    assert (
        defilade("export", yard, "--out", "yard.glb")[0] == defilade("export", yard, "--out", "a.txt")[0] == 2
    )
    code, out, _ = defilade("export", yard, "--out", "bake.json", "--json")
    assert code == 0 and json.loads(out)["cover_spots"] > 0 and yard.read_bytes() == before


def test_json_is_alone_on_standard_output(defilade, yard, tmp_path):
    (tmp_path / "chatty.py").write_text("print('hello')\nplugin = lambda match: match.add_system(print)")
    code, out, err = defilade("run", yard, "--seconds", 0.5, "--json", "--plugin", "chatty.py")
    assert code == 0 and json.loads(out)["seconds"] == 0.5 and "hello" in err


def test_the_viewers_json_is_alone_on_standard_output(defilade, yard, tmp_path):
    (tmp_path / "noisy.py").write_text("plugin = lambda match: print('hello')")
    shown = ["--screenshot", "out.png", "--size", "160x160", "--json", "--plugin", "noisy.py"]
    for command in (["view", yard, "--bots", "1v1", "--record", "match.dfr"], ["replay", "match.dfr"]):
        code, out, err = defilade(*command, *shown)
        assert code == 0 and json.loads(out)["seconds"] == 0 and "hello" in err


def test_the_version_is_printed(defilade):
    assert defilade("--version")[:2] == (0, f"defilade {__version__}\n")


def test_the_bare_command_takes_options_but_not_before_a_command(defilade, yard):
    code, _, err = defilade("--mode", "retak")
    assert code == 2 and 'Did you mean "retake"' in err
    code, _, err = defilade("--seed", 0, "run", yard)
    assert code == 2 and "after the command" in err


def test_check_takes_the_options_of_a_match(defilade, yard):
    assert defilade("check", yard, "--seed", 3, "--mode", "assault", "--bots", "2v0")[0] == 0


def test_a_plugins_own_error_is_shown_as_it_is(defilade, yard, tmp_path):
    (tmp_path / "faulty.py").write_text(
        "plugin = lambda match: match.add_system(lambda _: open('absent.csv'))"
    )
    with pytest.raises(FileNotFoundError, match=r"absent\.csv"):
        defilade("run", yard, "--plugin", "faulty.py", "--trace", "out/trace.jsonl")
    assert list((tmp_path / "out").iterdir()) == []


@pytest.fixture
def old_trace(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/trace.jsonl").write_text("old")
    return tmp_path / "out/trace.jsonl"


@posix_only
def test_ctrl_c_leaves_the_old_trace(yard, old_trace):
    command = [*COMMAND, "run", yard, "--seconds", "9999", "--trace", old_trace]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        try:
            while process.poll() is None and not any(
                p.stat().st_size > 3 for p in old_trace.parent.iterdir()
            ):
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            _, err = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 130 and b"Traceback" not in err
    assert [path.read_text() for path in old_trace.parent.iterdir()] == ["old"]


@posix_only
def test_ctrl_c_waits_for_the_import_of_panda3d_which_would_garble_it(yard):
    script = """if True:
        import signal, sys
        from defilade.tools.cli import main

        class Garbling:
            def find_spec(self, name, *_):
                if name == "panda3d.bullet":
                    try:
                        signal.raise_signal(signal.SIGINT)
                    except KeyboardInterrupt:
                        raise NameError("garbled") from None

        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.meta_path.insert(0, Garbling())
        main()
    """
    done = subprocess.run([sys.executable, "-c", script, "run", yard], capture_output=True, timeout=60)
    assert done.returncode == 130 and b"Traceback" not in done.stderr


@posix_only
def test_a_full_disk_leaves_the_old_trace(yard, old_trace):
    import resource

    done = subprocess.run(
        [*COMMAND, "run", yard, "--trace", old_trace],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert done.returncode == 2 and "trace.jsonl: cannot be written" in done.stderr
    assert "Traceback" not in done.stderr and [path.read_text() for path in old_trace.parent.iterdir()] == [
        "old"
    ]


def test_three_teams_are_played_summed_up_and_replayed(defilade, yard, tmp_path):
    options = ["--bots", "1v2v3", "--seconds", 2, "--trace", "run.jsonl", "--record", "run.dfr"]
    code, out, _ = defilade("run", yard, *options)
    assert code == 0 and re.match(r"Kills: red \d, blue \d, green \d\.", out)
    assert defilade("replay", "run.dfr", "--trace", "again.jsonl")[0] == 0
    assert (tmp_path / "again.jsonl").read_bytes() == (tmp_path / "run.jsonl").read_bytes()
    timeline = Timeline.open("run.dfr")
    timeline.seek(30)
    assert sorted(bot.team for bot in timeline.match_now().bots) == ["blue"] * 2 + ["green"] * 3 + ["red"]


def test_a_further_teams_own_brain_is_loaded_only_when_it_is_passed_again(defilade, yard, tmp_path):
    (tmp_path / "wolf_brain.py").write_text("from defilade.systems import Brain\nbrain = Brain()\n")
    own = "teams.wolves.brain=wolf_brain.py:brain"
    assert defilade("run", yard, "--set", own, "--seconds", 0.2, "--record", "run.dfr")[0] == 0
    timeline = Timeline.open("run.dfr")
    assert timeline.match_now() is None and timeline.notice.endswith(own)
    assert defilade("replay", "run.dfr", "--set", own, "--json")[0] == 0
    assert Timeline.open("run.dfr", allow=dict([own.split("=")])).match_now() is not None


def test_bots_gives_sizes_to_the_users_own_teams_before_green(defilade, tmp_path):
    (tmp_path / "teams.toml").write_text(
        "[yellow]\nbots = 9\n[teams.town]\nbots = 0\n[teams.wolves]\nbots = 9\n"
    )
    listed = json.loads(defilade("settings", "--settings", "teams.toml", "--bots", "1v2v3v4", "--json")[1])
    sizes = {key.split(".")[-2]: size for key, size in listed.items() if key.endswith(".bots")}
    assert sizes == {"red": 1, "blue": 2, "wolves": 3, "green": 4, "yellow": 9, "town": 0}


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["run", "--bots", "3v3v"], "as in --bots 5v5 or 3v3v3"),
        (["playtest", "--bots", "3"], "as in --bots 5v5 or 3v3v3"),
        (["soak", "--bots", "v".join("1" * 9)], "9 teams, and there are names for 8"),
        (["view", "--bots", "1v1v1", "--team", "pink"], "red, blue, green"),
    ],
)
def test_a_mistake_in_the_teams_is_explained(defilade, yard, arguments, complaint):
    code, _, err = defilade(*arguments, yard)
    assert code == 2 and complaint in err
