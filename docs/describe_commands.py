"""The reference of the commands, from their own help. `make docs` runs this."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path

import click

from grayling.cli import cli

PAGE = "docs/reference/commands.md"
_INTRODUCTION = """\
# Commands

This page is written by `make docs`, from what `grayling COMMAND --help` shows.
Most studies need only `index`, `init` and `run`.
"""


def command_reference() -> str:
    root = click.Context(cli, info_name="grayling", **cli.context_settings)
    commands = {name: command for name in cli.list_commands(root) if (command := cli.get_command(root, name))}
    lines = [line for name, command in commands.items() for line in _section(click.Context(command, root, name))]
    return "\n".join([_INTRODUCTION, *lines]).rstrip() + "\n"


def _section(context: click.Context) -> Iterator[str]:
    command = context.command
    usage = " ".join(["grayling", str(context.info_name), *command.collect_usage_pieces(context)])
    yield from (f"## grayling {context.info_name}", "", f"```text\n{usage}\n```", "")
    yield from (_plain(inspect.cleandoc(command.help or "").replace("\b\n", "")), "")
    options = filter(None, (each.get_help_record(context) for each in command.params if isinstance(each, click.Option)))
    if rows := [f"| `{flags.replace('|', ', ')}` | {_plain(text)} |" for flags, text in options]:
        yield from ("| Option | Meaning |", "|---|---|", *rows, "")


def _plain(text: str) -> str:
    """Flags as code, and defaults and ranges in words."""
    text = re.sub(r"(?<![`\w-])--[a-z][\w-]*", r"`\g<0>`", text)
    text = re.sub(r"([\d.]+)<=x<=([\d.]+)", r"\1 to \2", text)
    text = re.sub(r"([\d.]+)<x<=([\d.]+)", r"over \1, up to \2", text)
    text = re.sub(r"x>=([\d.]+)", r"at least \1", text)
    return re.sub(r" +\[(.*)\]$", r" (\1)", text).replace("(all cores)", "all cores").replace("<", "&lt;")


if __name__ == "__main__":
    Path(PAGE).write_text(command_reference())
