"""What a failed scenario prints and saves."""

import hashlib
import math
import re
from collections.abc import Callable
from pathlib import Path

from defilade.engine.command_line import command_line
from defilade.engine.errors import DefiladeError
from defilade.engine.loading import is_a_model, source_file
from defilade.engine.wording import counted
from defilade.systems import Bot
from defilade.systems.recording.code import named_code
from defilade.tools.testing.picture import save_picture
from defilade.tools.testing.scenario import Scenario

__all__ = ["explain_failure"]

_MOST_BOTS = 12
_DECISIONS_SHOWN = 5
_LONGEST_NAME = 80  # characters
_OWN_OPTIONS = {"plugins": "--plugin", "mode": "--mode"}


def explain_failure(scenario: Scenario, test: str, folder: Path) -> str:
    bots = scenario.match.bots
    lines = [f"Seed {scenario.seed}, at {scenario.time:.2f} s on {scenario.level.name}."]
    for bot in bots[:_MOST_BOTS]:
        lines.extend(_last_decisions(bot))
    if len(bots) > _MOST_BOTS:
        lines.append(f"... and {counted(len(bots) - _MOST_BOTS, 'more bot')}.")
    name = re.sub(r"[^\w]+", "-", test.rpartition("::")[2], flags=re.ASCII).strip("-")[:_LONGEST_NAME]
    stem = folder / f"{name}-{hashlib.sha256(test.encode()).hexdigest()[:6]}"
    return "\n".join([*lines, *(_attempt(save, scenario, stem) for save in (_picture, _recording))])


def _last_decisions(bot: Bot) -> list[str]:
    x, y, z = bot.position
    lines = [f"{bot.name} (id {bot.id}), health {bot.health.current:.0f}, at ({x:.1f}, {y:.1f}, {z:.1f}):"]
    for time, state, reason in bot.mind.decisions[-_DECISIONS_SHOWN:]:
        lines.append(f"  {time:6.2f} s  {state}" + (f": {reason}" if reason else ""))
    return lines if bot.mind.decisions else [f"{lines[0]} no decisions"]


def _attempt(save: Callable[[Scenario, Path], str], scenario: Scenario, stem: Path) -> str:
    try:
        return save(scenario, stem)
    except DefiladeError as error:
        return str(error)
    except (
        Exception
    ) as error:  # the test may have left the match in any state, and its own failure comes first
        return f"No {save.__name__.strip('_')} could be saved: {error!r}"


def _picture(scenario: Scenario, stem: Path) -> str:
    save_picture(scenario.match, scenario.trails, stem.with_suffix(".png"))
    return f"Picture: {stem.with_suffix('.png')}"


def _recording(scenario: Scenario, stem: Path) -> str:
    recorder, file = scenario.recorder, stem.with_suffix(".recording")
    if recorder is None:
        return "There is no recording: this was a control, or a second run did not end the same way."
    level_file = scenario.sketch.save(stem.with_suffix(".glb")) if scenario.sketch else None
    recorder.save(file, level_file)
    seconds = math.floor(1000 * recorder.recording.last_tick / scenario.world.tick_rate) / 1000
    command = ["defilade", "replay", str(file), "--at", f"{seconds:.10g}", *_code_options(scenario)]
    lines = [f"Replay: {command_line(command)}"]
    if not (level_file or scenario.level.imported.sources):
        lines.append("The level was never a file: save it, and add --level FILE.")
    if scenario.given_code:
        lines.append(
            f"The test passed {' and '.join(scenario.given_code)} as objects, so the replay shows what "
            "happened but cannot play on. Name them in the settings, as module:name, for that."
        )
    return "\n".join(lines)


def _code_options(scenario: Scenario) -> list[str]:
    """A recording loads no code unless the command names it again."""
    words = []
    for key, value in named_code(scenario.match.settings).items():
        references = value if isinstance(value, tuple) else (value,)
        if key != "blender":
            references = tuple(map(_from_anywhere, references))
        if key in _OWN_OPTIONS:
            words += [word for given in references for word in (_OWN_OPTIONS[key], given)]
        else:
            words += ["--set", f"{key}={','.join(references)}"]
    return words


def _from_anywhere(reference: str) -> str:
    """pytest puts folders on the import path that the command will not have."""
    module, colon, name = reference.rpartition(":")
    if not (colon and name.isidentifier()):
        module, colon, name = reference, "", ""
    file = source_file(reference)
    in_package = "." in module and not (module.endswith(".py") or is_a_model(module))
    if file is None or in_package or file.name == "__init__.py":
        return reference
    return f"{file.resolve()}{colon}{name}"
