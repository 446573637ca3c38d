"""What a failed scenario prints and saves."""

import hashlib
import re
from pathlib import Path

from defilade.engine.errors import DefiladeError
from defilade.systems import Bot
from defilade.tools.testing.picture import save_picture
from defilade.tools.testing.scenario import Scenario

_MOST_BOTS = 12
_DECISIONS_SHOWN = 5
_LONGEST_NAME = 80  # characters


def explain_failure(scenario: Scenario, test: str, folder: Path) -> str:
    lines = [f"Seed {scenario.seed}, at {scenario.time:.2f} s on {scenario.level.name}."]
    for bot in scenario.match.bots[:_MOST_BOTS]:
        lines.extend(_last_decisions(bot))
    name = re.sub(r"[^\w]+", "-", test.rpartition("::")[2], flags=re.ASCII).strip("-")[:_LONGEST_NAME]
    stem = folder / f"{name}-{hashlib.sha256(test.encode()).hexdigest()[:6]}"
    try:
        save_picture(scenario.match, scenario.trails, stem.with_suffix(".png"))
        lines.append(f"Picture: {stem.with_suffix('.png')}")
    except DefiladeError as error:
        lines.append(str(error))
    return "\n".join(lines)


def _last_decisions(bot: Bot) -> list[str]:
    x, y, z = bot.position
    lines = [f"{bot.name} (id {bot.id}), health {bot.health.current:.0f}, at ({x:.1f}, {y:.1f}, {z:.1f}):"]
    for time, state, reason in bot.mind.decisions[-_DECISIONS_SHOWN:]:
        lines.append(f"  {time:6.2f} s  {state}" + (f": {reason}" if reason else ""))
    return lines
