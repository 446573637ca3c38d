"""The moments that a timeline points out."""

from typing import Literal, NamedTuple, TypeAlias

from defilade.systems.recording.frame import Frame, RecordedEvent

MarkKind: TypeAlias = Literal["kill", "claim", "plan", "round", "edit"]

_PLANS = {
    "flank_assigned": "is sent to flank",
    "flank_go": "starts the flank",
    "swarm_started": "starts a swarm",
    "grenade_thrown": "throws a grenade",
    "blinded": "is blinded",
}


class Mark(NamedTuple):
    tick: int
    kind: MarkKind
    bot: int | None
    team: int | None  # the killer's, for a kill
    text: str


def marks_of(frame: Frame) -> list[Mark]:
    return [mark for event in frame.events if (mark := _mark(frame, event))]


def _mark(frame: Frame, event: RecordedEvent) -> Mark | None:
    fields = event.fields
    bot = fields.get("bot")
    kind: MarkKind
    if event.name == "died":
        killer = fields["killer"]
        text = f"{frame.name(killer)} kills {frame.name(bot)}" if killer else f"{frame.name(bot)} dies"
        kind, bot = "kill", killer or bot
    elif event.name == "cover_claimed":
        kind, text = "claim", f"{frame.name(bot)} claims cover: {fields['reason']}"
    elif event.name in _PLANS:
        kind, text = "plan", f"{frame.name(bot) or 'The team'} {_PLANS[event.name]}"
    elif event.name == "round_ended":
        outcome = f"{fields['winner'].title()} wins" if fields["winner"] else "A draw"
        kind, text = "round", f"{outcome} ({fields['reason']})"
    else:
        return None
    row = frame.row(bot)
    return Mark(frame.tick, kind, bot, None if row is None else frame.roster.teams[row], text)
