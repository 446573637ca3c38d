"""The whole of a tick, in order. A mode or a plugin adds its systems at the end of a phase."""

from collections.abc import Callable

from defilade.engine.camera import switch_cameras
from defilade.engine.world import World
from defilade.systems.arena import take_turns
from defilade.systems.brains.thinking import act, coordinate, decide, stop_the_dead
from defilade.systems.combat.aim_controller import turn_aims
from defilade.systems.combat.ammunition import pick_up_ammunition
from defilade.systems.combat.bullets import fly_bullets
from defilade.systems.combat.damage import apply_wounds, recover
from defilade.systems.combat.effects import burn
from defilade.systems.combat.explosions import burst_barrels
from defilade.systems.combat.fire_control import pull_triggers
from defilade.systems.combat.grenades import fly_grenades, throw_grenades
from defilade.systems.combat.hands import clear_the_way, hold_on, use_things
from defilade.systems.combat.weapons import work_weapons
from defilade.systems.cover.exposure import check_cover
from defilade.systems.knowledge.company import find_nearest_teammates
from defilade.systems.knowledge.contacts import take_in_evidence
from defilade.systems.knowledge.noticing import notice_gradually
from defilade.systems.knowledge.possible_positions import track_possible_positions
from defilade.systems.knowledge.radio import deliver_messages, heed_grenades, send_reports
from defilade.systems.knowledge.remembering import forget_the_dead, remember
from defilade.systems.knowledge.warnings import warn_of_enemies_behind
from defilade.systems.match.admitting import admit_newcomers
from defilade.systems.match.changes import follow_body_changes
from defilade.systems.match.rounds import judge_round
from defilade.systems.match.spawning import respawn
from defilade.systems.perception.audio_players import play_sounds
from defilade.systems.perception.senses import perceive
from defilade.systems.world.actions import announce_actions
from defilade.systems.world.animating import play_animations, run_tweens
from defilade.systems.world.areas import watch_areas
from defilade.systems.world.fixtures import swing_doors
from defilade.systems.world.movement import move, steer
from defilade.systems.world.props import drift, settle_props
from defilade.systems.world.timers import run_timers

SCHEDULE: dict[str, tuple[Callable[[World], None], ...]] = {
    "input": (
        admit_newcomers,
        follow_body_changes,
        take_turns,
        announce_actions,
        drift,
        run_tweens,
        play_animations,
        swing_doors,
        settle_props,
    ),
    "sense": (
        find_nearest_teammates,
        forget_the_dead,
        perceive,
        notice_gradually,
        take_in_evidence,
        heed_grenades,
        deliver_messages,
        remember,
        send_reports,
        warn_of_enemies_behind,
        track_possible_positions,
    ),
    "coordinate": (coordinate,),
    "decide": (decide, check_cover),
    "control": (act, turn_aims, pull_triggers, steer, clear_the_way),
    "move": (move,),
    "fire": (hold_on, use_things, throw_grenades, work_weapons, fly_bullets, pick_up_ammunition),
    "resolve": (fly_grenades, burn, burst_barrels, apply_wounds, stop_the_dead, recover),
    "flush": (play_sounds, watch_areas, run_timers, judge_round, respawn, switch_cameras),
}
