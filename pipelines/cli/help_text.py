"""Writes `--help`. Typer's own shows Python's types, as in `--help <bool>`, and differently in each release."""

from enum import Enum
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

from typer.core import TyperCommand, TyperGroup

_WIDEST_FIRST_COLUMN = 24


class PlainHelp:
    """Typer keeps the types of `ctx` and `formatter` private."""

    def collect_usage_pieces(self: Any, ctx: Any) -> list[str]:
        arguments = [one.metavar for one in self.params if one.param_type_name == "argument"]
        return ["[OPTIONS]", *(["COMMAND ..."] if isinstance(self, TyperGroup) else arguments)]

    def format_help(self: Any, ctx: Any, formatter: Any) -> None:
        self.format_usage(ctx, formatter)
        self.format_help_text(ctx, formatter)
        hints = get_type_hints(self.callback) if self.callback else {}
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for one in self.get_params(ctx):
            title = getattr(one, "rich_help_panel", None) or f"{one.param_type_name.capitalize()}s"
            sections.setdefault(title, []).append((_as_typed(one, hints.get(one.name)), _described(one)))
        if isinstance(self, TyperGroup):
            sections["Commands"] = [
                (name, (one.help or "").partition("\n\n")[0]) for name, one in self.commands.items()
            ]
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows, col_max=_WIDEST_FIRST_COLUMN)


class Command(PlainHelp, TyperCommand):
    pass


class Group(PlainHelp, TyperGroup):
    pass


def _as_typed(parameter: Any, hint: object) -> str:
    if parameter.param_type_name == "argument":
        return str(parameter.metavar).strip("[]")
    flags = ", ".join([*parameter.opts, *parameter.secondary_opts])
    if parameter.is_flag:
        return flags
    return f"{flags} {parameter.metavar or '|'.join(_choices(hint)) or parameter.name.upper()}"


def _choices(hint: object) -> list[str]:
    """The values of a Literal or an Enum, which may be inside a list or a union."""
    if get_origin(hint) is Literal:
        return list(get_args(hint))
    if isinstance(hint, type) and issubclass(hint, Enum):
        return [member.value for member in hint]
    return [choice for part in get_args(hint) for choice in _choices(part)]


def _described(parameter: Any) -> str:
    text, default = parameter.help or "", parameter.default
    if parameter.required:
        return f"{text} Required." if parameter.param_type_name == "option" else text
    if isinstance(parameter.show_default, str):
        default = parameter.show_default
    elif getattr(parameter, "secondary_opts", None):
        default = (parameter.opts if default else parameter.secondary_opts)[0]
    is_shown = isinstance(default, str | int | float | Path) and not isinstance(default, bool)
    return f"{text} [default: {default}]" if is_shown else text
