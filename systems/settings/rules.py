"""The presets that `rules` chooses between. docs/rules.md says where each number comes from."""

from dataclasses import dataclass
from typing import Any

from defilade.systems.settings.roster import Kind, WeaponSpec

ARCADE, COMPETITIVE = "arcade", "competitive"
RULES_OF_MODE = {"bomb": COMPETITIVE}  # any other mode is played under arcade rules

_RUN, _SILENT_WALK = 5.9, 3.3  # m/s
_TEAM = ("rifleman", "rifleman", "rifleman", "rifleman", "sniper")
_SPARE = ("pistol",)
_UTILITY = {"smoke": 1, "flash": 1, "fire": 1}

_WEAPONS = {
    "rifle": WeaponSpec(
        damage=27,
        head_multiplier=4,
        rate=10.5,
        magazine=30,
        reserve=90,
        reload_time=2.7,
        best_range=16,
        spread=0.7,
        moving_spread=5,
        recoil=0.35,
        loudness=80,
        draw_time=1.0,
        penetration=0.15,
        head_bias=0.55,
    ),
    "pistol": WeaponSpec(
        damage=22,
        head_multiplier=5,
        rate=5,
        magazine=12,
        reserve=36,
        reload_time=2.2,
        range=80,
        best_range=9,
        spread=0.7,
        moving_spread=2,
        recoil=1.0,
        loudness=55,
        draw_time=0.6,
        penetration=0.06,
        head_bias=0.55,
        zoom=1.15,
    ),
    "shotgun": WeaponSpec(
        damage=20,
        head_multiplier=5,
        rate=1.2,
        magazine=8,
        reserve=32,
        reload_time=3.5,
        range=20,
        best_range=6,
        spread=0.5,
        moving_spread=1.5,
        recoil=3,
        loudness=80,
        draw_time=1.0,
        pellets=9,
        cone=4,
        zoom=1.15,
    ),
    "scoped_rifle": WeaponSpec(
        damage=110,
        head_multiplier=4,
        rate=0.7,
        magazine=5,
        reserve=30,
        reload_time=3.6,
        range=200,
        best_range=30,
        spread=0.05,
        moving_spread=8,
        recoil=3,
        loudness=100,
        draw_time=1.2,
        penetration=0.2,
        zoom=4,
    ),
}

PRESETS: dict[str, dict[str, Any]] = {
    ARCADE: {},
    COMPETITIVE: {
        "combat.heal_rate": 0,
        "cover.hurt_below": 0,  # there is no healing to hide for
        "bodies.soldier.run_speed": _RUN,
        "bodies.light.run_speed": _RUN,
        "senses.quiet_pace": round(_SILENT_WALK / _RUN, 2),
        "senses.footsteps": 28,
        "patrol.search_pace": 0.52,
        "retake.bait_gap": 1.9,
        "aim.spray_range": 20,
        "aim.burst_range": 35,
        "aim.follow_through": 0.4,
        "aim.pause": (0.12, 0.3),
        "combat.suppression_error": 0.5,
        **{f"weapons.{name}": weapon for name, weapon in _WEAPONS.items()},
        "weapons.smg": {"head_multiplier": 7, "loudness": 65, "penetration": 0.06, "head_bias": 0.55},
        "weapons.marksman": {"head_multiplier": 4, "loudness": 90, "penetration": 0.15},
        "kinds.rifleman.spare_weapons": _SPARE,
        "kinds.scout.spare_weapons": _SPARE,
        "kinds.marksman.spare_weapons": _SPARE,
        "kinds.sniper": Kind(weapon="scoped_rifle", spare_weapons=_SPARE, throwables=_UTILITY),
        "kinds.shotgunner": Kind(weapon="shotgun", spare_weapons=_SPARE, throwables=_UTILITY),
        **{f"kinds.{kind}.throwables": _UTILITY for kind in ("rifleman", "scout")},
        "utility.left_after_plant": 0.2,
        "red.kinds": _TEAM,
        "blue.kinds": _TEAM,
    },
}


@dataclass(frozen=True, slots=True)
class Origin:
    """How some settings came by their values, so that a change of rules can leave the user's alone."""

    rules: str = ""  # whose preset they were built on
    given: frozenset[str] = frozenset()  # the dotted keys that were set by name, each as its `name_key`
