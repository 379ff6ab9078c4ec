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
    contexts = {name: click.Context(command, root, name) for name, command in commands.items()}
    of_quant = _options(contexts["quant"])
    lines = [
        line for name, context in contexts.items() for line in _section(context, {} if name == "quant" else of_quant)
    ]
    return "\n".join([_INTRODUCTION, *lines]).rstrip() + "\n"


def _options(context: click.Context) -> dict[str, str]:
    options = (each for each in context.command.params if isinstance(each, click.Option))
    return dict(filter(None, (each.get_help_record(context) for each in options)))


def _section(context: click.Context, of_quant: dict[str, str]) -> Iterator[str]:
    command = context.command
    usage = " ".join(["grayling", str(context.info_name), *command.collect_usage_pieces(context)])
    yield from (f"## grayling {context.info_name}", "", f"```text\n{usage}\n```", "")
    yield from (_plain(inspect.cleandoc(command.help or "").replace("\b\n", "")), "")
    options = _options(context)
    shared = [flags for flags, text in options.items() if of_quant.get(flags) == text]
    if own := [flags for flags in options if flags not in shared]:
        rows = (f"| `{flags.replace('|', ', ')}` | {_plain(options[flags])} |" for flags in own)
        yield from ("| Option | Meaning |", "|---|---|", *rows, "")
    if shared:
        names = ", ".join(f"`{re.findall(r'(?<![^ ])-[^ ,]+', flags)[-1]}`" for flags in shared)
        yield from (f"As for [`quant`](#grayling-quant): {names}.", "")


def _plain(text: str) -> str:
    """Flags as code, and defaults and ranges in words."""
    text = re.sub(r"(`[^`]*`)|(?<![\w-])--[a-z][\w-]*", lambda found: found[1] or f"`{found[0]}`", text)
    text = re.sub(r"([\d.]+)<=x<=([\d.]+)", r"\1 to \2", text)
    text = re.sub(r"([\d.]+)<x<=([\d.]+)", r"over \1, up to \2", text)
    text = re.sub(r"x>=([\d.]+)", r"at least \1", text)
    text = re.sub(r"default: \((.*?)\)", r"default: \1", text)
    return re.sub(r" +\[(.*)\]$", r" (\1)", text).replace("<", "&lt;")


if __name__ == "__main__":
    Path(PAGE).write_text(command_reference())
