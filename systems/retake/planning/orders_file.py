"""Reads a designer's TOML file of sites and orders."""

import math
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar

from defilade.engine.arrays import Vec3
from defilade.engine.errors import InputError, suggestion
from defilade.engine.level import Level
from defilade.engine.parsing import ParseError, flag, is_version, name_key, number
from defilade.engine.vectors import as_vec3
from defilade.systems.retake.planning.overrides import OrderOverride, SiteOverride, usable_ground
from defilade.systems.world.ground import GROUND_REACH

T = TypeVar("T")

ORDERS_FORMAT = 1
_FARTHEST = 1e9  # metres
_SITE_KEYS = ("position", "keep_derived", "orders")
_ORDER_KEYS = ("regions", "aggressive", "passive", "chokes")


class OrdersFile:
    def __init__(self, level: Level, path: Path, content: Mapping[str, Any]) -> None:
        self._level, self._path = level, path
        top = self._table(content, "the file", ("format", "sites"))
        if not is_version(top.get("format", ORDERS_FORMAT), ORDERS_FORMAT):
            raise InputError(
                f"{path}: its format is {top['format']}, and this Defilade reads format {ORDERS_FORMAT}. "
                "Upgrade Defilade to read it."
            )
        sites = self._table(top.get("sites", {}), "sites")
        if not sites:
            raise InputError(f"{path}: names no site. Add a table such as [sites.A].")
        self._sites = {name: self._table(site, f"sites.{name}", _SITE_KEYS) for name, site in sites.items()}

    def place_sites(self, sites: list[SiteOverride]) -> None:
        """Add the sites that have a position, or move those of the same name."""
        for name, table in self._sites.items():
            if "position" in table:
                position = self._place(table["position"], f"sites.{name}.position")
                if site := _find(sites, name):
                    site.position = position
                else:
                    sites.append(SiteOverride(name, position))

    def add_orders(self, sites: list[SiteOverride]) -> None:
        for name, table in self._sites.items():
            site, key = _find(sites, name), f"sites.{name}"
            if site is None:
                known = ", ".join(each.name for each in sites)
                raise self._error(
                    key, f"is not a site of {self._level.name}, which has {known}. Give it a position."
                )
            site.keep_derived = self._parsed(flag, table.get("keep_derived", False), f"{key}.keep_derived")
            for title, order in self._table(table.get("orders", {}), f"{key}.orders").items():
                site.orders.append(self._order(title, order, f"{key}.orders.{title}"))

    def _order(self, name: str, content: object, key: str) -> OrderOverride:
        table = self._table(content, key, _ORDER_KEYS)
        stops, chokes = (
            [self._place(place, f"{key}.{part}") for place in _listed(table.get(part, []))]
            for part in ("regions", "chokes")
        )
        aggressive, passive = (
            self._place(table[part], f"{key}.{part}") if part in table else None
            for part in ("aggressive", "passive")
        )
        cells = [self._level.tactical.cell_at(stop) for stop in stops]
        return OrderOverride(name, f'{self._path}: "{key}"', cells, aggressive, passive, chokes)

    def _place(self, value: object, key: str) -> Vec3:
        """The ground at a region, a node, or three numbers."""
        if isinstance(value, str):
            point = self._named_place(value, key)
        elif isinstance(value, list) and len(value) == 3:
            point = as_vec3([self._parsed(number, axis, key) * self._level.imported.scale for axis in value])
        else:
            raise self._error(
                key, f"cannot be {value!r}. Give the name of a region or an object, or [x, y, z]."
            )
        ground = usable_ground(self._level, point) if math.hypot(*point) < _FARTHEST else None
        if ground is None:
            raise self._error(
                key, f"has {value!r}, over {GROUND_REACH:g} m from ground that bots can reach. Move it there."
            )
        return ground

    def _named_place(self, name: str, key: str) -> Vec3:
        level, wanted = self._level, _name(name)
        for region in level.tactical.regions:
            if _name(region.name) == wanted:
                return region.centre
        nodes = level.imported.scene.nodes
        for node, path in zip(nodes, level.imported.scene.paths(), strict=True):
            if wanted in (_name(node.name), _name(path)):
                matrix, above = node.matrix, node.parent
                while above >= 0:
                    matrix, above = nodes[above].matrix @ matrix, nodes[above].parent
                return as_vec3(matrix[:3, 3])
        hint = suggestion(
            name, [*(region.name for region in level.tactical.regions), *(node.name for node in nodes)]
        )
        cure = hint or " `defilade export` lists the regions."
        raise self._error(key, f'has "{name}", which is no region or object of {level.name}.{cure}')

    def _table(self, content: object, key: str, known: Collection[str] = ()) -> dict[str, Any]:
        """With `known` keys, any other is an error; without, the keys are names, which keep their case."""
        if not isinstance(content, Mapping):
            raise self._error(
                key, f"must be a table. Start it with a line such as [{key}{'' if known else '.NAME'}]."
            )
        table: dict[str, Any] = {}
        for written, value in content.items():
            name = _name(written) if known else written.strip()
            if known and name not in known:
                hint = suggestion(name, known) or f" Use {', '.join(known)}."
                raise InputError(f'{self._path}: {key} has the unknown key "{written}".{hint}')
            if any(_name(name) == _name(earlier) for earlier in table):
                raise InputError(
                    f'{self._path}: {key} has "{written}" twice. Spell it the same way each time.'
                )
            table[name] = value
        return table

    def _parsed(self, parse: Callable[[object], T], value: object, key: str) -> T:
        try:
            return parse(value)
        except ParseError as error:
            raise self._error(key, error.with_value) from None

    def _error(self, key: str, fault: str) -> InputError:
        return InputError(f'{self._path}: "{key}" {fault}')


def _listed(value: object) -> list[Any]:
    """A list of places, from one place, several, or names with commas between them."""
    if isinstance(value, str):
        return [name for name in map(str.strip, value.split(",")) if name]
    is_point = isinstance(value, list) and any(isinstance(item, int | float) for item in value)
    return value if isinstance(value, list) and not is_point else [value]


def _find(sites: list[SiteOverride], name: str) -> SiteOverride | None:
    return next((site for site in sites if _name(site.name) == _name(name)), None)


def _name(written: str) -> str:
    return name_key(written).strip("_")
