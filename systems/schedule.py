"""The whole of a tick, in order. A mode or a plugin adds its systems at the end of a phase."""

from collections.abc import Callable

from defilade.systems.ammunition import pick_up_ammunition
from defilade.systems.arena import Arena, take_turns
from defilade.systems.cover.exposure import check_cover
from defilade.systems.damage import apply_wounds, recover
from defilade.systems.explosions import burst_barrels
from defilade.systems.grenades.live import fly_grenades, throw_grenades
from defilade.systems.grenades.noticing import notice_grenades
from defilade.systems.hand import turn_hands
from defilade.systems.memory import remember
from defilade.systems.movement import move, steer
from defilade.systems.perception import perceive
from defilade.systems.props import drift, settle_props
from defilade.systems.radio import keep_company, use_radio
from defilade.systems.rounds import judge_round
from defilade.systems.sightings import deliver_sightings
from defilade.systems.spawning import respawn
from defilade.systems.squad.pairing_throws import pair_throws
from defilade.systems.thinking import act, coordinate, decide
from defilade.systems.trigger import pull_triggers
from defilade.systems.watching_backs import watch_backs
from defilade.systems.weapons import work_weapons

SCHEDULE: dict[str, tuple[Callable[[Arena], None], ...]] = {
    "input": (take_turns, drift, settle_props),
    "sense": (keep_company, deliver_sightings, perceive, remember, use_radio, watch_backs, notice_grenades),
    "coordinate": (coordinate, pair_throws),
    "decide": (
        decide,
        check_cover,
    ),
    "control": (act, turn_hands, pull_triggers, steer),
    "move": (move,),
    "fire": (throw_grenades, work_weapons, pick_up_ammunition),
    "resolve": (fly_grenades, burst_barrels, apply_wounds, recover),
    "flush": (judge_round, respawn),
}
