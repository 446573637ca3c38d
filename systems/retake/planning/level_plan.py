"""A level's whole retake plan, worked out once for all the matches that share the level."""

from copy import deepcopy
from pathlib import Path
from string import ascii_uppercase
from weakref import WeakKeyDictionary

from defilade.engine.level import Level
from defilade.engine.settings import read_toml
from defilade.systems.retake.planning.orders import plan_site
from defilade.systems.retake.planning.orders_file import OrdersFile
from defilade.systems.retake.planning.overrides import SiteOverride, add_markers, marked_sites
from defilade.systems.retake.planning.plan import RetakePlan
from defilade.systems.retake.planning.sites import choose_sites
from defilade.systems.settings.retake import PlanSettings, RetakeSettings

_last_plans: WeakKeyDictionary[Level, tuple[object, RetakePlan]] = WeakKeyDictionary()


def plan_retake(
    level: Level, settings: RetakeSettings | None = None, bases: tuple[int, int] | None = None
) -> RetakePlan:
    """The level's sites and their orders. The orders file beats markers, which beat what is derived."""
    level, settings = level.as_built or level, settings or RetakeSettings()
    path = Path(settings.orders).expanduser() if settings.orders else None
    content = read_toml(path) if path else {}
    file = OrdersFile(level, path, content) if path else None
    inputs = (settings.plan, repr(content), bases)
    if level not in _last_plans or _last_plans[level][0] != inputs:
        _last_plans[level] = (inputs, _plan(level, file, settings.plan, bases))
    return _last_plans[level][1]


def _plan(
    level: Level, file: OrdersFile | None, settings: PlanSettings, bases: tuple[int, int] | None
) -> RetakePlan:
    sites = marked_sites(level)
    if file:
        file.place_sites(sites)
    if not sites:
        chosen = zip(ascii_uppercase, choose_sites(level, settings, bases), strict=False)
        sites = [SiteOverride(name, position, marked=False) for name, position in chosen]
    add_markers(level, sites)
    if file:
        file.add_orders(sites)
    marks = {site.name: deepcopy(site) for site in sites}  # planning fills them in
    return RetakePlan({site.name: plan_site(level, site, settings) for site in sites}, marks)
