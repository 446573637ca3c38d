"""Which files a command reads and writes, so that none is replaced by mistake."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from typer.core import TyperCommand

from defilade.engine.errors import InputError
from defilade.engine.files import check_writable, is_on_a_share
from defilade.engine.overwriting import guarding, is_guarding, note_input

if TYPE_CHECKING:
    from defilade.systems import Settings


class GuardedCommand(TyperCommand):
    """An option whose metavar starts with OUT is an output; with FILE or LEVEL, an input."""

    def invoke(self, ctx: Any) -> Any:
        with guarding(outputs := self._files(ctx.params, "OUT")):
            for option, path in self._files(ctx.params, "FILE", "LEVEL").items():
                note_input(path, option)
            for path in outputs.values():
                check_writable(path)
            return super().invoke(ctx)

    def _files(self, values: Mapping[str, Any], *metavars: str) -> dict[str, Path]:
        return {
            parameter.opts[0] if parameter.opts[0].startswith("-") else str(parameter.metavar): Path(value)
            for parameter in self.params
            if (parameter.metavar or "").startswith(metavars)
            and isinstance(value := values.get(parameter.name or ""), str | Path)
        }


def note_named_files(settings: "Settings") -> None:
    """Count the files that the settings name as inputs, though this command may read them late, or never."""
    from defilade.engine.importing.gltf.document import Document
    from defilade.engine.importing.level_files import read_bytes

    if not is_guarding():
        return
    others = {"blender": settings.blender, "retake.orders": settings.retake.orders}
    for key, name in (others | {f"sounds.{name}": file for name, file in settings.sounds.items()}).items():
        if name and not is_on_a_share(name):
            with suppress(RuntimeError):  # no such user's home
                note_input(Path(name).expanduser(), f'"{key}"')
    for model in {kind.model for kind in settings.kinds.values()}:
        if model and not is_on_a_share(model):
            with suppress(InputError):  # the viewer says what is wrong with it
                Document(read_bytes(Path(model)), Path(model).parent)
