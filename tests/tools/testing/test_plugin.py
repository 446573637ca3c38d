import re
import shlex
from pathlib import Path

import pytest
from PIL import Image

from defilade.systems.recording import Timeline
from defilade.tools.cli.app import app
from defilade.tools.testing import Sketch

START = """
import pytest
from defilade.tools.testing import Sketch
YARD = Sketch().floor(12, 12)
"""
FAILING = """
@pytest.mark.seeds([7])
def test_it(scenario):
    s = scenario(YARD, {"red.brain": "lazy_brain:doze", "plugins": "lazy_brain"})
    bot = s.spawn("red", at=(1, 2))
    s.run(0.5)
    s.match.hurt(bot, 10)
    s.eventually(lambda: bot.position[0] > 5, within=0.7)
"""
LAZY_BRAIN = """
def doze(bot):
    bot.because("it is warm")

def plugin(match):
    pass
"""


@pytest.fixture
def suite(pytester):
    def run(text, *options):
        pytester.makepyfile(test_it=START + text)
        return pytester.runpytest_inprocess("-p", "no:cacheprovider", *options)

    return run


@pytest.mark.parametrize("rerun", [False, True])
def test_a_failure_explains_itself_and_its_command_replays_it(suite, pytester, monkeypatch, rerun):
    pytester.makepyfile(lazy_brain=LAZY_BRAIN)
    result = suite(
        FAILING, "--defilade-failures", "Jo's $failures", "-o", f"defilade_rerun_to_record={rerun}"
    )
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(
        ["*Not within 0.7 s:*position*> 5*", "Seed 7, at 1.20 s*", "Red 1*health 90*", "*doze: it is warm"]
    )
    picture, command = (
        re.search(f"^{word}: (.*)", str(result.stdout), re.M)[1] for word in ("Picture", "Replay")
    )
    assert len(Image.open(picture).getcolors(1 << 16)) > 10

    shown = []
    monkeypatch.setattr("defilade.tools.cli.replay.show", lambda timeline, *_, **__: shown.append(timeline))
    monkeypatch.chdir(pytester.mkdir("elsewhere"))
    app(shlex.split(command)[1:], standalone_mode=False)
    (timeline,) = shown
    assert isinstance(timeline, Timeline) and timeline.time == pytest.approx(1.2)
    assert timeline.match_now().bots[0].health.current == 90


def test_a_fixtures_scenario_is_recorded_and_not_played_twice(suite):
    text = """
@pytest.fixture
def s(scenario): return scenario(YARD)

def test_it(s):
    s.run(0.1)
    assert not s.spawn("red")
"""
    result = suite(text, "--defilade-seeds=1", "-o", "defilade_rerun_to_record=true")
    result.stdout.fnmatch_lines(["Seed 1, at 0.10 s*", "Replay: * --at 0.1"])


def test_a_picture_that_cannot_be_saved_does_not_hide_the_failure(suite, pytester):
    pytester.makefile(".txt", taken="")
    text = "def test_it(scenario): assert scenario(YARD).time == 1"
    result = suite(text, "--defilade-failures", "taken.txt", "--defilade-seeds", "1")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["Seed 1*", "*cannot be written*"])


def test_a_control_must_fail_by_an_assertion(suite):
    text = """
pytestmark = pytest.mark.seeds(1)

@pytest.mark.control({"red.cover": False})
def test_sound(scenario): assert scenario(YARD).match.settings.red.cover

@pytest.mark.control(plugins=())
def test_sound_option(scenario):
    scenario(YARD, plugins=[(called := []).append])
    assert called

@pytest.mark.control({"red.cover": False})
def test_vacuous(scenario): pass

@pytest.mark.control({"red.covr": False})
def test_misspelt(scenario): scenario(YARD)
"""
    result = suite(text)
    result.assert_outcomes(passed=6, failed=2)
    result.stdout.fnmatch_lines(
        ["*test_vacuous*", "*passes with red.cover=False*", '*Did you mean "red.cover"*']
    )


@pytest.mark.parametrize(
    "check", ["assert covers", "s.eventually(lambda: covers, within=0.1)", "covers or pytest.fail('No.')"]
)
def test_a_control_must_pass_its_set_up(suite, check):
    text = f"""
@pytest.mark.seeds(1)
@pytest.mark.control({{"red.cover": False}})
@pytest.mark.control({{"red.teamwork": False}})
def test_it(scenario):
    s = scenario(YARD)
    covers = s.match.settings.red.cover
    with s.setting_up(), s.setting_up():
        {check}
    assert s.match.settings.red.teamwork
"""
    result = suite(text)
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(
        ["E *failed in the test's set-up*", "E *The control red.cover=False must fail on the claim*"],
        consecutive=True,
    )


@pytest.mark.parametrize(
    ("mark", "options", "seeds"),
    [
        ("", [], "1 2 3"),
        ("seeds(2)", [], "1 2"),
        ("seeds(4, 9)", [], "4 9"),
        ("seeds([4])", ["--defilade-seeds=2"], "1 2"),
    ],
)
def test_seeds_come_from_the_option_or_the_mark(suite, mark, options, seeds):
    test = "def test_it(scenario): print('SEED', scenario(YARD).world.seed)"
    result = suite(f"@pytest.mark.{mark}\n{test}" if mark else test, "-s", *options)
    assert re.findall(r"SEED (\d+)", str(result.stdout)) == seeds.split()


def test_a_suite_keeps_its_own_meaning_of_scenario(suite):
    text = """
class TestFixture:
    @pytest.fixture
    def scenario(self): return "mine"
    def test_it(self, scenario): assert scenario == "mine"

@pytest.mark.parametrize("scenario", ["mine"])
def test_marked(scenario): assert scenario == "mine"

def pytest_generate_tests(metafunc):
    if metafunc.function.__name__ == "test_generated": metafunc.parametrize("scenario", ["mine"])
def test_generated(scenario): assert scenario == "mine"
"""
    suite(text).assert_outcomes(passed=3)


def test_a_fixture_that_builds_on_it_keeps_seeds_and_controls(suite):
    text = """
@pytest.fixture
def scenario(scenario): return scenario(YARD)

@pytest.mark.control({"red.cover": False})
def test_it(scenario): assert scenario.match.settings.red.cover
"""
    suite(text).assert_outcomes(passed=6)


def test_a_suite_that_does_not_use_it_imports_nothing_heavy(pytester):
    pytester.makepyfile("""
        import sys
        def test_it():
            assert "defilade.tools.testing.plugin" in sys.modules
            assert not {"numpy", "panda3d", "typer", "defilade.engine"} & set(sys.modules)
    """)
    pytester.runpytest_subprocess("-p", "no:hypothesispytest").assert_outcomes(passed=1)


def test_a_failure_comes_back_whole_from_an_xdist_worker(pytester):
    pytest.importorskip("xdist")
    Sketch().floor(12, 12).save(pytester.path / "levels/yard.glb")
    pytester.makepyfile("""
        import pytest
        @pytest.mark.control(plugins=[lambda match: 1 / 0])
        def test_ids_agree(scenario, request): assert "control" not in request.node.name
        def test_it(scenario): assert scenario("yard").seed != 2
    """)
    result = pytester.runpytest_subprocess("-n", "2", "-p", "no:hypothesispytest")
    result.assert_outcomes(passed=8, failed=1)
    assert Path(shlex.split(re.search("^Replay: (.*)", str(result.stdout), re.M)[1])[2]).is_file()
