"""`defilade settings`: every setting and its value."""

from defilade.engine.settings import flattened
from defilade.engine.toml_text import toml_line
from defilade.tools.cli.console import print_json, say
from defilade.tools.cli.options import (
    BotsOption,
    JsonOption,
    ModeOption,
    PluginOption,
    SetOption,
    SettingsOption,
    build_settings,
    declared_settings,
)


def settings(
    assignments: SetOption = None,
    settings_file: SettingsOption = None,
    as_json: JsonOption = False,
    bots: BotsOption = None,
    plugins: PluginOption = None,
    mode: ModeOption = None,
) -> None:
    """List every setting, as TOML that --settings reads."""
    from defilade.systems.settings import SETTINGS_FORMAT

    chosen = build_settings(settings_file, assignments, mode, bots, plugins=plugins)
    values = dict(flattened(chosen.declaring(declared_settings(chosen))))
    if as_json:
        print_json(values)
        return
    say(f"format = {SETTINGS_FORMAT}")
    for key, value in values.items():
        say(f"# {key} is unset" if value is None else toml_line(key, value))
