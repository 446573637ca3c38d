"""What a soldier needs to know: aim, health, ammunition, and where danger comes from."""

import itertools
import math

import numpy as np

from defilade.components.grenades import FRAG
from defilade.components.teams import ATTACKERS
from defilade.engine.arrays import Vec3
from defilade.engine.debug_draw import YELLOW, Colour
from defilade.engine.physics import Layer
from defilade.engine.vectors import as_vec3, direction, yaw_towards
from defilade.systems.recording.player_view import PlayerView
from defilade.systems.world.line_of_sight import LineOfSight
from defilade.tools.viewer.camera import Camera
from defilade.tools.viewer.hud.canvas import Canvas, Rect
from defilade.tools.viewer.hud.guides import MARGIN
from defilade.tools.viewer.moment import Moment
from defilade.tools.viewer.objective import bomb_of, plant_zones, unplanted_bomb
from defilade.tools.viewer.palette import ACCENT, BAD, FAINT, GOOD, INK, PANEL
from defilade.tools.viewer.preferences import WEAPON_ACTIONS
from defilade.tools.viewer.scene.shapes import circle
from defilade.tools.viewer.scene.smoke_and_fire import SMOKE
from defilade.tools.viewer.session import Session

__all__ = ["draw_crosshair", "draw_first_person", "draw_kit", "draw_veil"]

_HIT_MARK_SECONDS = 0.2
_HURT_SECONDS = 1.2
_SMART_SECONDS, _SMART_WIDTH = 0.5, 0.1  # for how long a hit reddens the edges, and what share of the height
_BLOOD: Colour = (0.7, 0.05, 0.02)
_GRENADE_WARNING = 9.0  # metres
_OWN_GRENADE_LEAVES = 0.8  # seconds after a throw, in which the thrower needs no warning
_PROMPT_REACH = 1.2  # metres
_ARMS_LENGTH = 1.5  # metres round the eye in which smoke is measured
_THICKEST = 0.85
_GLARE_FADES = 0.5  # seconds
_BADLY_HURT = 0.35
_SIGHTS_UP = 0.6  # of the way to the eye, from where a weapon's sights take the crosshair's place
_CHIP = 21  # pixels high


def draw_crosshair(canvas: Canvas, camera: Camera, gap: int = 4) -> None:
    x, y = camera.size[0] // 2, camera.size[1] // 2
    for grow, colour in ((1, PANEL), (0, INK)):
        for left, top, width, height in (
            (gap, -1, 7, 2),
            (-gap - 7, -1, 7, 2),
            (-1, gap, 2, 7),
            (-1, -gap - 7, 2, 7),
        ):
            canvas.rect(x + left - grow, y + top - grow, width + 2 * grow, height + 2 * grow, colour, 0.9)


def draw_veil(canvas: Canvas, session: Session, row: int) -> None:
    """Grey inside smoke, red at the edges after a hit, and white after a flash."""
    frame, (width, height) = session.moment.frame, session.camera.size
    if frame.smokes:
        sight = LineOfSight(session.level).through([(s.place, s.radius_at(frame.time)) for s in frame.smokes])
        around = session.moment.eyes[row] + circle(8) * _ARMS_LENGTH
        thickness = sight.without_smoke.clearness(session.moment.eyes[row], around) - sight.clearness(
            session.moment.eyes[row], around
        )
        canvas.rect(0, 0, width, height, SMOKE, _THICKEST * float(np.sort(thickness)[-6:].mean()))
    if (smart := 1 - session.moment.since("hurt", frame.roster.ids[row]) / _SMART_SECONDS) > 0:
        for edge in range(4, round(height * _SMART_WIDTH), 4):
            for strip in (
                (0, 0, width, edge),
                (0, height - edge, width, edge),
                (0, 0, edge, height),
                (width - edge, 0, edge, height),
            ):
                canvas.rect(*strip, _BLOOD, 0.04 * smart)
    if frame.alive[row] and frame.blind_for[row] > 0:
        canvas.rect(
            0, 0, width, height, (1.0, 1.0, 1.0), min(float(frame.blind_for[row]) / _GLARE_FADES, 1.0)
        )


def draw_first_person(canvas: Canvas, session: Session, row: int, area: Rect) -> None:
    moment, camera, keys = session.moment, session.camera, session.preferences
    frame = moment.frame
    bot, here = frame.roster.ids[row], as_vec3(frame.position[row])
    if bot in frame.roster.absent:
        _prompt(canvas, camera, "Sitting this round out", INK)
        return
    if not frame.alive[row]:
        killers = (death["killer"] for _, death in moment.recent("died", 6) if death["bot"] == bot)
        killer = frame.name(next(killers, None))
        _prompt(canvas, camera, f"Killed by {killer}" if killer else "Dead", BAD)
        return
    if moment.sights[row] < _SIGHTS_UP:
        draw_crosshair(canvas, camera, 4 + round(1.5 * math.hypot(*moment.travel[row, :2])))
    else:
        for half, colour in ((2, PANEL), (1, ACCENT)):
            canvas.rect(camera.size[0] // 2 - half, camera.size[1] // 2 - half, 2 * half, 2 * half, colour)
    if any(hurt["attacker"] == bot for _, hurt in moment.recent("hurt", _HIT_MARK_SECONDS)):
        for bearing in (45, 135, 225, 315):
            _wedge(canvas, camera, bearing, 9, 20, 9, ACCENT, 1.0)
    for age, hurt in moment.recent("hurt", _HURT_SECONDS):
        if hurt["bot"] == bot:
            _pointer(canvas, camera, here, as_vec3(hurt["origin"]), 0.2, BAD, 1 - age / _HURT_SECONDS)
    harmful = (
        g
        for g, effect in zip(frame.grenades, frame.grenade_effects, strict=True)
        if effect in ("blast", "fire")
    )
    reach = _GRENADE_WARNING * (frame.since_throw[row] > _OWN_GRENADE_LEAVES)
    near = [grenade for grenade in harmful if math.dist(grenade, here) < reach]
    for grenade in near:
        _pointer(canvas, camera, here, grenade, 0.12, YELLOW, 1.0)
    bomb, unplanted = bomb_of(frame), unplanted_bomb(frame)
    if unplanted and unplanted.carrier is None and frame.team[row] == moment.team_named(ATTACKERS):
        _pointer(canvas, camera, here, unplanted.position, 0.12, ACCENT, 1.0)
    if near:
        _prompt(canvas, camera, "Grenade!", YELLOW)
    elif (
        bomb
        and frame.team[row] == moment.team_named(bomb.defusers)
        and math.dist(bomb.position, here) < _PROMPT_REACH
    ):
        _prompt(canvas, camera, f"Stand still and hold {keys.label('use')} to defuse", INK)
    elif hint := _use_hint(session, row):
        _prompt(canvas, camera, hint, INK)
    elif any(math.dist(box, here) < _PROMPT_REACH for box in frame.ammunition):
        _prompt(canvas, camera, f"{keys.label('use')} to take ammunition", INK)
    elif unplanted and unplanted.carrier == bot:
        _prompt(canvas, camera, _carrier_hint(session, here, unplanted.planted), INK)
    elif (
        moment.stances.armed[row]
        and not frame.loaded[row]
        and frame.reserve[row]
        and not frame.reloading[row]
    ):
        _prompt(canvas, camera, f"{keys.label('reload')} to reload", INK)
    _draw_vitals(canvas, moment, row, area)


def _carrier_hint(session: Session, here: Vec3, planted: float) -> str:
    label = session.preferences.label
    if planted > 0:
        return f"Planting, {planted:.0%}"
    if any(math.dist(middle, here) < radius for middle, radius in plant_zones(session.moment.frame).values()):
        return f"Stand still and hold {label('use')} to plant"
    return f"You have the bomb. {label('drop')} drops it"


def _use_hint(session: Session, row: int) -> str:
    """What the use key would do to the door or the pane in the crosshair, if there is one."""
    moment, level, key = session.moment, session.level, session.preferences.label("use")
    eye, reach = moment.eyes[row], session.settings.combat.reach + level.settings.body.radius
    tip = eye + reach * np.array(direction(session.camera.yaw, session.camera.pitch))
    hit = level.physics.posed(moment.poses).ray(as_vec3(eye), as_vec3(tip), Layer.MOVEMENT)
    if hit is None or moment.stances.climb[row] or moment.stances.vault[row]:
        return ""
    part = level.physics.parts[hit.part]
    if part.surface.is_pane:
        return f"{key} to break the glass"
    if part.surface.fixture != "door":
        return ""
    if part.node in level.locked:
        return "Locked"
    return f"{key} to shut" if part.node in moment.frame.poses else f"{key} to open"


def _draw_vitals(canvas: Canvas, moment: Moment, row: int, area: Rect) -> None:
    frame, share = moment.frame, min(float(moment.stances.health[row]), 1.0)
    x, y = area.left + MARGIN, area.bottom - MARGIN - 54
    colour = BAD if share < _BADLY_HURT else GOOD
    canvas.card(x, y, 150, 54)
    width = canvas.text(x + 12, y + 5, f"{math.ceil(frame.health[row])}", 26, bold=True)
    canvas.text(x + 18 + width, y + 17, "health", 13, FAINT)
    canvas.rect(x + 12, y + 40, 126, 5, (0.3, 0.32, 0.36))
    canvas.rect(x + 12, y + 40, 126 * share, 5, colour)
    _draw_arms(canvas, moment, row, area.right - MARGIN, y)


def _draw_arms(canvas: Canvas, moment: Moment, row: int, right: float, y: float) -> None:
    frame = moment.frame
    weapon, throwable = (names[row].replace("_", " ") for names in (frame.weapons, frame.throwables))
    held = int(frame.grenades_held[row]) if throwable else 0
    kind = "" if throwable in (FRAG, "") else f"{throwable} "
    note = "Reloading" if frame.reloading[row] else f"{held or 'No'} {kind}grenade{'s' * (held != 1)}"
    title = weapon.capitalize() or "Unarmed"
    title_width = canvas.measure(title, 12, True)[0]
    card_width = max(150, title_width + canvas.measure(note, 12)[0] + 36)
    x = right - card_width
    canvas.card(x, y, card_width, 54)
    if weapon:
        width = canvas.text(
            x + 12, y + 5, f"{frame.loaded[row]}", 26, INK if frame.loaded[row] else BAD, bold=True
        )
        canvas.text(x + 18 + width, y + 15, f"/ {frame.reserve[row]}", 15, FAINT)
    canvas.text(x + 12, y + 35, title, 12, bold=True)
    canvas.text(right - 12, y + 35, note, 12, ACCENT if frame.reloading[row] else FAINT, align="right")


def draw_kit(canvas: Canvas, session: Session, row: int, kit: PlayerView, area: Rect) -> float:
    """At the bottom right, what there is to switch to, and the keys that do it. Returns its top."""
    frame, label = session.moment.frame, session.preferences.label
    keys = itertools.chain(map(label, WEAPON_ACTIONS), itertools.repeat(""))
    weapons = [(key, name, name == frame.weapons[row]) for name, key in zip(kit.weapons, keys, strict=False)]
    held = [(name, count) for name, count in kit.throwables if count]
    throwables = [
        ("" if number else label("next_throwable"), f"{name} ×{count}", name == frame.throwables[row])
        for number, (name, count) in enumerate(held)
    ]
    y = area.bottom
    for chips in (chips for chips in (weapons, throwables) if len(chips) > 1):
        x, y = area.right - MARGIN, y - _CHIP - 3
        for key, name, is_chosen in reversed(chips):
            title = name.replace("_", " ").capitalize()
            room = canvas.measure(key, 12, True)[0] + 6 if key else 0
            width = canvas.measure(title, 12, is_chosen)[0] + room + 14
            x -= width
            canvas.card(x, y, width, _CHIP, alpha=0.82 if is_chosen else 0.55)
            canvas.text(x + 7, y + 3, key, 12, ACCENT, bold=True)
            canvas.text(x + 7 + room, y + 3, title, 12, INK if is_chosen else FAINT, bold=is_chosen)
            if is_chosen:
                canvas.rect(x + 5, y + _CHIP - 2, width - 10, 2, ACCENT)
            x -= 3
    return y


def _prompt(canvas: Canvas, camera: Camera, text: str, colour: Colour) -> None:
    x, y, width = camera.size[0] / 2, camera.size[1] * 0.73, canvas.measure(text, 16, True)[0]
    canvas.card(x - width / 2 - 10, y, width + 20, 27)
    canvas.text(x, y + 4, text, 16, colour, align="centre", bold=True)


def _pointer(
    canvas: Canvas, camera: Camera, here: Vec3, there: Vec3, out: float, colour: Colour, alpha: float
) -> None:
    """Round the crosshair, with ahead at the top."""
    radius = camera.size[1] * out
    _wedge(canvas, camera, camera.yaw - yaw_towards(here, there), radius, radius * 1.25, 13, colour, alpha)


def _wedge(
    canvas: Canvas,
    camera: Camera,
    bearing: float,
    inner: float,
    tip: float,
    half: float,
    colour: Colour,
    alpha: float,
) -> None:
    corners = ((math.radians(bearing + turn), r) for turn, r in ((-half, inner), (half, inner), (0, tip)))
    x, y = camera.size[0] / 2, camera.size[1] / 2
    canvas.polygon(
        [(x + r * math.sin(angle), y - r * math.cos(angle)) for angle, r in corners], colour, alpha
    )
