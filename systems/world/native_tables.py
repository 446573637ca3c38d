"""The columns of bodies and of contacts, as the native loops of perception and knowledge hold them."""

from typing import Any

from defilade.components import (
    Aim,
    Body,
    Company,
    Contact,
    Health,
    Hearing,
    Nerves,
    Noise,
    Steering,
    Team,
    Transform,
    Vision,
)
from defilade.components.memory import SOURCES
from defilade.engine.arrays import Flags, Ints
from defilade.engine.columns import Column, Table
from defilade.engine.kernels import BodyTable, ContactTable
from defilade.engine.pool import Pool

_BODY_COLUMNS: dict[str, Column[Any]] = {
    "team": Team.index,
    "shape": Body.shape,
    "alive": Health.alive,
    "position": Transform.position,
    "velocity": Body.velocity,
    "yaw": Transform.yaw,
    "eye_height": Body.eye_height,
    "full_health": Health.maximum,
    "died_at": Health.died_at,
    "shot_at": Nerves.shot_at,
    "range": Vision.range,
    "field_of_view": Vision.field_of_view,
    "blind_until": Vision.blind_until,
    "keenness": Hearing.keenness,
    "heard_at": Hearing.heard_at,
    "noise_reach": Noise.reach,
    "noise_at": Noise.made_at,
    "noise_position": Noise.position,
    "aim_target": Aim.target,
    "aim_point": Aim.point,
    "nearest": Company.nearest,
    "noticed": Steering.noticed,
}


def body_table(table: Table, hostility: Flags, team_size: Ints) -> BodyTable:
    """It views the table's arrays, so it is good until the table's version changes."""
    columns = {name: table[column] for name, column in _BODY_COLUMNS.items()}
    return BodyTable(
        hostility.tolist(), id=table.ids, team_size=team_size, has_company=table.has(Company), **columns
    )


class ContactPool(Pool[Contact]):
    table: ContactTable  # take it afresh after adding a contact, which may replace it

    def __init__(self) -> None:
        super().__init__(Contact)
        self._make_room()

    def _make_room(self) -> None:
        owner = self.owner
        super()._make_room()
        if self.owner is not owner:
            columns = {name: self[column] for name, column in Contact.columns.items()}
            self.table = ContactTable(SOURCES, owner=self.owner, shelf=self.shelf, **columns)
