"""The loops of perception and knowledge agree with the same rules in plain NumPy."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from defilade.components import NEVER, NOBODY
from defilade.components.memory import CONTACTS, LEADS, NEUTRALS, REPORTS, SOURCES
from defilade.engine import kernels
from defilade.systems.perception.evidence import Clue
from defilade.systems.world.anatomy import CHEST, HEAD, HEIGHTS, KNEES, SIDES

NOW, BODIES = 10.0, 60
HOSTILITY = np.array([[0, 1, 0], [1, 0, 0], [0, 0, 0]], bool)  # the third team has no enemies
BEST_FIRST = [CHEST, 2, 3, HEAD, KNEES]


def random_bodies(chance, n=BODIES):
    ids, team = np.cumsum(chance.integers(1, 3, n)), chance.choice(3, n, p=(0.45, 0.45, 0.1))
    position = chance.uniform(0, (40, 40, 3), (n, 3))
    return SimpleNamespace(
        id=ids, team=team, team_size=np.array([20, 5, 20])[team], shape=chance.integers(0, 2, n),
        alive=chance.random(n) < 0.9, has_company=chance.random(n) < 0.9, position=position,
        velocity=chance.normal(0, 3, (n, 3)), yaw=chance.uniform(-180, 180, n),
        eye_height=chance.uniform(1, 1.7, n), full_health=chance.uniform(50, 150, n),
        died_at=chance.uniform(0, NOW, n), shot_at=chance.uniform(8, NOW, n), range=chance.uniform(10, 50, n),
        field_of_view=chance.uniform(60, 220, n), blind_until=chance.uniform(0, 11, n),
        keenness=chance.uniform(0, 1.5, n), heard_at=chance.uniform(8, NOW, n),
        noise_reach=chance.uniform(2, 25, n), noise_at=chance.uniform(9, NOW, n),
        noise_position=position + chance.normal(0, 1, (n, 3)), noticed=np.zeros((n, 2, 3)),
        aim_target=chance.choice([NOBODY, *ids[:6]], n), aim_point=chance.uniform(0, (40, 40, 3), (n, 3)),
        nearest=chance.choice([NOBODY, 999, *ids], (n, 7)),
    )  # fmt: skip


def random_contacts(chance, b):
    """No owner has two of one entity. The rows are in no order, and some are not in use."""
    owner, other = (chance.random((BODIES + 3, BODIES)) < 0.3).nonzero()
    shelf = np.where(
        owner < BODIES, chance.choice([-1, *[CONTACTS] * 3, LEADS, NEUTRALS], len(owner)), REPORTS
    )
    n, order = len(owner), chance.permutation(len(owner))
    times = {name: chance.uniform(8, 10.5, n) for name in ("time", "expires", "known_at", "reported_at")}
    points = {
        name: chance.uniform(0, (40, 40, 3), (n, 3)) for name in ("position", "eye", "velocity", "aim_point")
    }
    return SimpleNamespace(
        owner=owner[order] % BODIES, shelf=shelf[order], enemy=b.id[other[order]],
        source=chance.integers(0, 5, n), visible=chance.random(n) < 0.5, hittable=chance.random(n) < 0.5,
        seen_at=chance.choice([NEVER, 8, NOW], n), since=chance.choice([NEVER, 5], n), spot=np.zeros((n, 3)),
        error=np.ones(n), bound=np.ones(n), cost=np.zeros(n), full_health=chance.uniform(50, 150, n),
        harm=chance.uniform(-100, 120, n).clip(0), harm_at=chance.uniform(0, NOW, n),
        unreported=chance.uniform(-90, 10, n).clip(0), **times, **points,
    )  # fmt: skip


@pytest.fixture(params=range(4))
def w(request):
    chance = np.random.default_rng(request.param)
    b = random_bodies(chance)
    c, due = random_contacts(chance, b), (chance.random(BODIES) < 0.6).nonzero()[0]
    tables = kernels.BodyTable(HOSTILITY.tolist(), **vars(b)), kernels.ContactTable(SOURCES, **vars(c))
    remembered = np.isin(c.owner, due) & (c.shelf >= CONTACTS) & (c.shelf < REPORTS)
    eyes = b.position + b.eye_height[:, None] * (0, 0, 1)
    return SimpleNamespace(
        b=b, c=c, due=due, bodies=tables[0], tables=tables, remembered=remembered, eyes=eyes, chance=chance
    )


def scrambled(starts, ends, salt):
    """From 0 to 1 for each ray, in place of a level."""
    return ((starts + ends * salt) @ (13.7, 7.3, 5.1)) % 1


class Sight:
    def __init__(self, has_shields=False):
        self.has_shields = has_shields

    def clearness(self, starts, ends):
        return (scrambled(starts, ends, 2) * 3 - 1.5).clip(0, 1)

    def hidden(self, starts, ends):
        return scrambled(starts, ends, 3) < 0.6

    def hittable(self, starts, ends):
        return scrambled(starts, ends, 4) < 0.6

    def shielded(self, starts, ends):
        return scrambled(starts, ends, 5) < 0.5


def ahead(b, rows, offsets, distance, margin=0):
    yaw = np.radians(b.yaw[rows])
    along = np.cos(yaw) * offsets[..., 1] - np.sin(yaw) * offsets[..., 0]
    return along >= np.cos(np.radians(b.field_of_view[rows] / 2 - margin)) * distance


def level(offsets):
    return np.hypot(offsets[..., 0], offsets[..., 1])


def body_points(b, observer, other):
    way = b.position[other] - b.position[observer]
    left = np.stack([-way[:, 1], way[:, 0], 0 * way[:, 2]], axis=1) / level(way)[:, None]
    heights = b.eye_height[other, None] * HEIGHTS
    return b.position[other, None] + left[:, None] * SIDES[:, None] + heights[..., None] * (0, 0, 1)


def held(c, wanted):
    rows = wanted.nonzero()[0]
    rows = rows[np.lexsort((c.shelf[rows], c.enemy[rows], c.owner[rows]))]
    assert len(rows)
    return list(zip(c.owner[rows], c.shelf[rows], c.enemy[rows], strict=True))


def look(w, sight, pairs=None):
    pairs = kernels.pairs_in_view(w.bodies, w.due, NOW, 4.0) if pairs is None else pairs
    return pairs, kernels.make_out(w.bodies, pairs, sight, HEIGHTS, SIDES, 1.4, BEST_FIRST, 3)


def test_places_in_view_and_bodies_within_a_radius(w):
    places = w.chance.uniform(0, 40, (len(w.due), 3))
    offsets = places - w.b.position[w.due]
    found = kernels.in_field_of_view(w.bodies, w.due, places)
    assert_array_equal(found, ahead(w.b, w.due, offsets, level(offsets)))
    near = w.due[np.linalg.norm(w.b.position[w.due] - (20, 20, 0), axis=1) < 15]
    assert kernels.bodies_within(w.bodies, w.due, (20, 20, 0), 15.0) == near.tolist()


@pytest.mark.parametrize(("team", "dead_too"), [(0, False), (2, True)])
def test_teammates_are_ranked_by_distance(w, team, dead_too):
    b, expected = w.b, w.b.nearest.copy()
    rows = ((b.team == team) & b.has_company & (b.alive | dead_too)).nonzero()[0]
    order = np.linalg.norm(b.position[rows, None] - b.position[rows], axis=2).argsort()[:, 1:8]
    expected[rows] = NOBODY
    expected[rows, : order.shape[1]] = b.id[rows[order]]
    kernels.rank_nearest(w.bodies, team, dead_too)
    assert_array_equal(b.nearest, expected)


def test_pairs_are_within_range_and_in_view_or_touching(w):
    b, due = w.b, w.due[:, None]
    offsets = b.position - b.position[due]
    wanted = (ahead(b, due, offsets, level(offsets)) | (level(offsets) < 4)) & (level(offsets) < b.range[due])
    first, other = (wanted & b.alive & (b.team != b.team[due]) & (b.blind_until[due] <= NOW)).nonzero()
    assert_array_equal(kernels.pairs_in_view(w.bodies, w.due, NOW, 4.0).T, [w.due[first], other])


def test_a_glimpse_keeps_the_near_the_aimed_at_and_those_that_show_a_point(w):
    b, pairs, which = w.b, kernels.pairs_in_view(w.bodies, w.due, NOW, 4.0), [HEAD, 2]
    observer, other = pairs.T
    kept = ~Sight().hidden(w.eyes[observer, None], body_points(b, observer, other)[:, which]).all(axis=1)
    kept |= (level(b.position[other] - b.position[observer]) < 12) | (b.aim_target[observer] == b.id[other])
    kept |= b.team_size[observer] < 10
    found = kernels.glimpsed_pairs(w.bodies, pairs, HEIGHTS[which], SIDES[which], 12.0, 10, Sight().hidden)
    assert_array_equal(found, pairs[kept])
    assert 0 < len(found) < len(pairs)


@pytest.mark.parametrize("has_shields", [False, True])
def test_bodies_are_made_out_and_aimed_at_by_their_points(w, has_shields):
    b, sight = w.b, Sight(has_shields)
    pairs, seen = look(w, sight)
    observer, other = pairs.T
    eyes, points = w.eyes[observer, None], body_points(b, observer, other)
    distance = np.linalg.norm(w.eyes[other] - w.eyes[observer], axis=1)
    shown = sight.clearness(eyes, points) * b.range[observer, None] > distance[:, None]
    arms = points[:, [CHEST]] + (points[:, 2:4] - points[:, [CHEST]]) * (1.4, 1.4, 0)
    shown[:, 2:4] &= ~sight.hidden(eyes, arms) | shown[:, [HEAD, CHEST, KNEES]].any(axis=1, keepdims=True)
    hostile = HOSTILITY[b.team[observer], b.team[other]]
    rank = (distance + 1e4 * ~hostile) * (b.aim_target[observer] != b.id[other])
    before = (observer[:, None] == observer) & shown.any(axis=1) & (rank < rank[:, None])
    kept = shown.any(axis=1) & (before.sum(axis=1) < 3)
    clear = shown & (sight.hittable(eyes, points) | (not has_shields))
    hittable = clear.any(axis=1)
    marks = np.where(hittable[:, None], clear, shown)
    aims = (points * marks[..., None]).sum(axis=1) / marks.sum(axis=1, keepdims=True).clip(1)
    split = hittable & ~marks[:, CHEST] & sight.shielded(eyes[:, 0], aims)
    aims[split] = points[split, np.take(BEST_FIRST, marks[split][:, BEST_FIRST].argmax(axis=1))]
    expected = {
        "observer": observer, "entity": b.id[other], "hostile": hostile, "position": b.position[other],
        "eye": w.eyes[other], "shown": shown.mean(axis=1), "hittable": hittable, "aim_point": aims,
        "head_is_marked": marks[:, HEAD],
    }  # fmt: skip
    assert (split & kept).any() and (shown.any(axis=1) > kept).any()
    for name, values in expected.items():
        assert_allclose([getattr(each, name) for each in seen], values[kept], err_msg=name)


def test_cells_are_watched_well_inside_the_view_and_clear_of_enemies(w):
    b, places, cells = w.b, w.chance.uniform(0, (40, 40, 3), (300, 3)), np.arange(0, 300, 2)
    heads, watched, enemies = places + np.array([0, 0, 0.9]), np.zeros(300, bool), [(9, 9, 0), (30, 20, 0)]
    rows = w.due[:4, None]
    metres = level(heads - w.eyes[rows])
    seen = ahead(b, rows, heads - w.eyes[rows], metres, 5) & (metres > 2) & (metres < b.range[rows] - 2)
    seen &= Sight().clearness(w.eyes[rows], heads) * b.range[rows] > metres
    expected = seen.any(axis=0) & (np.linalg.norm(heads[:, None] - enemies, axis=2) >= 6).all(axis=1)
    for row in w.due[:4].tolist():
        kernels.watch_cells(w.bodies, row, cells, places, 0.9, 5, 2, enemies, 6, Sight().clearness, watched)
    assert watched.nonzero()[0].tolist() == cells[expected[cells]].tolist() != []


def test_fast_feet_are_heard_unless_a_louder_noise_drowns_them(w):
    b = w.b
    runs = (
        b.alive
        & (level(b.velocity) > np.take([2, 4], b.shape))
        & ~((b.noise_reach > 12) & (b.noise_at >= 9.5))
    )
    expected = np.where(runs, 12, b.noise_reach), np.where(runs, NOW, b.noise_at)
    places = np.where(runs[:, None], b.position, b.noise_position)
    kernels.sound_footsteps(w.bodies, [2.0, 4.0], 12.0, 9.5, NOW)
    assert_array_equal((b.noise_reach, b.noise_at), expected)
    assert_array_equal(b.noise_position, places)


def test_each_listener_places_the_loudest_noise_that_is_news(w):
    b, c, due = w.b, w.c, w.due[:, None]
    faintness = level(b.noise_position - b.position[due]) / (b.noise_reach * b.keenness[due])
    heeded = HOSTILITY[b.team[due], b.team] | ((b.team[due] == 2) & (b.team != 2) & (b.noise_reach > 12))
    mouths = b.noise_position + b.eye_height[:, None] * (0, 0, 1)
    muffled = Sight().shielded(w.eyes[due], mouths)
    heard = heeded & b.alive & (b.noise_at >= 9.3) & (b.heard_at[due] <= 9.5)
    heard &= faintness < np.where(muffled, 0.6, 1)
    stale, maker = np.zeros((BODIES, BODIES), bool), b.id.searchsorted(c.enemy)
    known = (c.shelf == CONTACTS) & (c.visible | (c.time >= b.noise_at[maker]))
    stale[c.owner[known], maker[known]] = True
    news = np.where(heard & ~stale[w.due], faintness, np.inf)
    expected = [(w.due[i], j, muffled[i, j]) for i, j in enumerate(news.argmin(axis=1)) if news[i, j] < 1]
    heard_at = b.heard_at.copy()
    heard_at[w.due[heard.any(axis=1)]] = NOW
    assert kernels.listen(*w.tables, w.due, NOW, 9.3, 9.5, 12.0, 0.6, Sight().shielded) == expected != []
    assert_array_equal(b.heard_at, heard_at)


def test_sightings_refresh_only_the_contacts_that_are_visible(w):
    b, c, seen = w.b, w.c, look(w, Sight(True))[1]
    expected, others = {name: column.copy() for name, column in vars(c).items()}, []
    for each in seen:
        shelf, other = CONTACTS if each.hostile else NEUTRALS, b.id.searchsorted(each.entity)
        row = (c.owner == each.observer) & (c.enemy == each.entity) & (c.shelf == shelf) & c.visible
        others += [] if row.any() else [(each.observer, each.entity)]
        values = {name: getattr(each, name) for name in ("position", "eye", "aim_point", "hittable")}
        values |= {"velocity": b.velocity[other], "full_health": b.full_health[other], "source": 0}
        for name, value in (
            values | {"time": NOW, "seen_at": NOW, "expires": 12, "error": 0, "bound": 0}
        ).items():
            expected[name][row] = value
    left = kernels.refresh_contacts(*w.tables, seen, 0, NOW, 12.0)
    assert [(each.observer, each.entity) for each in left] == others and len(others) < len(seen)
    np.testing.assert_equal(vars(c), expected)


def test_contacts_out_of_sight_expire_and_leads_go_stale(w):
    c = w.c
    visible = np.where(w.remembered, c.seen_at == NOW, c.visible)
    hittable = c.hittable & (visible | ~w.remembered)
    over = w.remembered & ~visible & np.where(c.shelf == LEADS, c.time <= 9, c.expires <= NOW)
    assert kernels.age_contacts(*w.tables, w.due, NOW, 9.0) == held(c, over)
    assert_array_equal((c.visible, c.hittable), (visible, hittable))


def test_contacts_of_the_dead_and_those_with_news_are_found(w):
    b, c = w.b, w.c
    dead = np.isin(c.enemy, b.id[b.died_at > 9]) & (c.shelf >= 0)
    assert kernels.contacts_of_the_dead(*w.tables, 9.0) == held(c, dead)
    fresh = (c.time > c.reported_at) & (c.reported_at <= 9.5) & (c.known_at <= NOW) & (c.source != 3)
    news = w.remembered & (c.shelf != NEUTRALS) & (fresh | (c.unreported > 0))
    assert kernels.contacts_with_news(*w.tables, w.due, NOW, 9.5, 3) == held(c, news)


def test_steering_is_told_of_the_bodies_in_sight_nearby(w):
    b, c, expected = w.b, w.c, w.b.noticed.copy()
    near = w.remembered & c.visible & (np.linalg.norm(c.position - b.position[c.owner], axis=1) < 12)
    for observer in w.due:
        rows = (near & (c.owner == observer)).nonzero()[0]
        expected[observer] = [*c.position[rows[c.enemy[rows].argsort()]], *np.full((2, 3), np.nan)][:2]
    kernels.notice_bodies(*w.tables, w.due, 12.0)
    assert_array_equal(b.noticed, expected)


def test_the_nearest_reported_enemy_behind_each_observer_is_found(w):
    b, c, due, heights = w.b, w.c, w.due[:, None], np.array([[1.6, 1.0], [2.0, 1.2]])
    eyes = b.position[due] + heights[b.shape[due], :1] * (0, 0, 1)
    distance, aimed = (np.linalg.norm(points - eyes, axis=2) for points in (c.eye, b.aim_point[due]))
    reach = np.where(b.aim_target[due] == NOBODY, 25, np.minimum(aimed * 0.6 - 3, 25))
    wanted = (c.shelf == REPORTS) & (c.owner == b.team[due]) & (c.seen_at > 7) & (distance < reach)
    wanted &= ~ahead(b, due, c.eye - eyes, distance) & ~Sight().hidden(eyes, c.eye)
    wanted &= b.has_company[due] & (b.team[due] != 2)
    nearest = np.where(wanted, distance, np.inf).argmin(axis=1)
    expected = [(w.due[i], c.enemy[j]) for i, j in enumerate(nearest) if wanted[i, j]]
    heeding = [True, True, False]
    found = kernels.nearest_behind(*w.tables, w.due, heeding, heights, 7.0, 25.0, 0.6, 3.0, Sight().hidden)
    assert found == expected != []


WEIGHTS = {
    "now": NOW, "heal_delay": 4, "heal_rate": 12, "under_fire": 1, "per_second_old": 10, "hearsay": 15,
    "loyalty": 0.55, "focus": 0.15, "shared": 0.6, "helpers": 4, "least_left": 0.2, "finishing": 1.5,
    "out_of_sight": 1e4,
}  # fmt: skip


def test_targets_are_scored_by_their_weights(w):
    b, c, (target, focus) = w.b, w.c, w.chance.choice(w.b.id, (2, BODIES))
    cost = (
        np.linalg.norm(c.position - b.position[c.owner], axis=1)
        + 10 * (NOW - c.time)
        + 15 * (c.seen_at == NEVER)
    )
    cost *= 0.55 ** (c.enemy == target[c.owner]) * 0.15 ** ((c.enemy == focus[c.owner]) & c.visible)
    harm = (c.harm - (NOW - c.harm_at - 4).clip(0) * 12).clip(0) / c.full_health
    reported, reports = np.zeros((3, b.id.max() + 1)), c.shelf == REPORTS
    reported[c.owner[reports], c.enemy[reports]] = harm[reports]
    harm = np.maximum(harm, reported[b.team[c.owner], c.enemy])
    helps = (b.nearest[c.owner, :4, None] == b.id) & b.alive & (b.aim_target == c.enemy[:, None, None])
    guns = (helps.sum(axis=1) * (1 + ((b.shot_at > 9) > (b.shot_at[c.owner, None] > 9)))).sum(
        axis=1
    ) * c.visible
    cost *= np.where(b.team[c.owner] != 1, np.maximum(1 - harm, 0.2) ** 1.5 * 0.6**guns, 1)
    known = (c.owner == w.due[:, None]) & (c.shelf == CONTACTS) & (c.known_at <= NOW)
    best = c.enemy[np.where(known, cost + 1e4 * ~c.hittable, np.inf).argmin(axis=1)]
    minds = target[w.due].tolist(), focus[w.due].tolist()
    chosen = kernels.score_targets(*w.tables, w.due, *minds, [True, False, True], **WEIGHTS)
    assert chosen == np.where(known.any(axis=1), best, NOBODY).tolist()
    assert_allclose(c.cost, cost * w.remembered)
    assert guns[w.remembered].any()
    assert (kernels.unhealed(50, 6, 4, 12), kernels.wound_factor(0.75, 0.2, 1.5)) == (26, 0.125)


def random_clues(w):
    """One for each contact, close enough to it that every branch of the rule is taken."""
    c, chance, n = w.c, w.chance, len(w.c.time)
    c.error[:], c.spot[:] = chance.choice([0, 1, 4], n), c.position + chance.normal(0, 2, (n, 3))
    time, position = c.time + chance.uniform(-0.5, 1, n), c.position + chance.normal(0, 1.5, (n, 3))
    return SimpleNamespace(
        enemy=c.enemy, source=chance.integers(0, 5, n), time=time, position=position, eye=position + 1,
        error=chance.choice([0.0, 5, 15], n), bound=chance.random(n), velocity=chance.normal(0, 3, (n, 3)),
        seen_at=np.where(chance.random(n) < 0.5, time, NEVER),
    )  # fmt: skip


def each_clue(news):
    for row, (enemy, source, *rest) in enumerate(
        zip(*(v.tolist() for v in vars(news).values()), strict=True)
    ):
        yield row, Clue(enemy, SOURCES[source], *rest), source != 2


def revised(c, news, open_to_it):
    """The columns afterwards, and which beliefs have moved, at 5 m/s and with 3 m too vague."""
    age, apart = news.time - c.time, np.linalg.norm(news.position - c.position, axis=1)
    overtaken = open_to_it & (c.seen_at < news.seen_at) & (age < 0) & (c.error > 0)
    agrees = open_to_it & (age > 0) & (news.source != 2) & (news.error - c.error >= apart)
    believed = open_to_it & (age > 0) & ~agrees & (news.error <= c.error + 5 * age + 3)
    assert overtaken.any() and agrees.any() and believed.any()
    after = SimpleNamespace(**{name: column.copy() for name, column in vars(c).items()})
    for name in ("source", "time", "position", "eye", "error", "bound", "velocity"):
        taken = believed | overtaken if name in ("position", "eye") else believed
        getattr(after, name)[taken] = getattr(news, name)[taken]
    after.error[overtaken], after.bound[overtaken] = 0, -5 * age[overtaken]
    after.time[agrees], after.bound[agrees] = news.time[agrees], (apart + news.bound)[agrees]
    return after, overtaken | believed


def assert_same_columns(found, expected):
    for name, column in vars(expected).items():
        assert_allclose(getattr(found, name), column, err_msg=name)


def test_news_revises_a_contact_that_is_out_of_sight(w):
    news = random_clues(w)
    expected, moved = revised(w.c, news, ~w.c.visible)
    expected.expires = expected.expires.clip(9)
    found = [kernels.revise_contact(w.tables[1], *each, 5, 3, 9) for each in each_clue(news)]
    assert found == moved.tolist()
    assert_same_columns(w.c, expected)


def test_news_revises_a_report_and_the_spot_that_its_enemy_stays_by(w):
    c, news = w.c, random_clues(w)
    expected, health = revised(c, news, True)[0], w.chance.choice([0.0, 80], len(c.time))
    afresh = (c.since == NEVER) | ((level(c.velocity) > 30) & (news.time - c.time > 0.5))
    afresh |= np.linalg.norm(expected.position - c.spot, axis=1) > 2.5 + expected.error
    expected.spot[afresh], expected.since[afresh] = expected.position[afresh], expected.time[afresh]
    expected.seen_at = np.where(health, np.maximum(c.seen_at, news.seen_at), c.seen_at)
    expected.full_health = np.where(health, health, c.full_health)
    for each in each_clue(news):
        kernels.revise_report(w.tables[1], *each, 5, 3, 30, 0.5, 2.5, health[each[0]])
    assert_same_columns(c, expected)


def test_a_clue_that_is_believed_is_read_back_and_a_malformed_one_is_refused(w):
    contacts = w.tables[1]
    clue = Clue(w.c.enemy[3], "radio", 9.0, (1, 2, 3), (1, 2, 4), 0.5, 0.7, (4, 0, 0), w.c.seen_at[3])
    kernels.believe(contacts, 3, clue)
    assert Clue(*kernels.evidence_of(contacts, 3)) == clue
    for row, bad, error in (
        (-1, clue, IndexError),
        (3, clue[:4], TypeError),
        (3, clue._replace(eye=(1, 2)), TypeError),
        (3, clue._replace(source="smell"), ValueError),
    ):
        with pytest.raises(error):
            kernels.believe(contacts, row, bad)


def test_rows_teams_and_answers_that_do_not_fit_are_refused(w):
    b, outside = vars(w.b), np.array([BODIES])
    for call in (
        lambda: kernels.pairs_in_view(w.bodies, outside, NOW, 1.0),
        lambda: look(w, Sight(), np.array([[0, -1]])),
        lambda: kernels.age_contacts(*w.tables, outside, NOW, 0.0),
        lambda: kernels.sound_footsteps(w.bodies, [1.0], 1.0, 0.0, NOW),
        lambda: kernels.pairs_in_view(kernels.BodyTable([[False]], **b), w.due, NOW, 1.0),
    ):
        with pytest.raises(IndexError):
            call()
    with pytest.raises(ValueError, match="differ in length"):
        kernels.BodyTable(HOSTILITY.tolist(), **b | {"yaw": np.zeros(3)})
    with pytest.raises(KeyError, match="id"):
        kernels.BodyTable(HOSTILITY.tolist())
    with pytest.raises(KeyError, match="owner"):
        kernels.ContactTable(SOURCES)
    with pytest.raises(TypeError, match="yaw"):
        kernels.BodyTable(HOSTILITY.tolist(), **b | {"yaw": np.zeros(BODIES, np.float32)})
    for answer in (np.ones(1), np.ones(1, bool), None):
        with pytest.raises(ValueError, match="one answer for each"):
            look(w, SimpleNamespace(clearness=lambda starts, ends, answer=answer: answer))
