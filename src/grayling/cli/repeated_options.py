"""An option that takes one value is refused if it is given two, where a parser would keep the last."""

import copy
from collections.abc import Sequence
from contextlib import suppress

import click


def refuse_repeats(command: click.Command, context: click.Context, arguments: Sequence[str]) -> None:
    options = [copy.copy(each) for each in command.params if isinstance(each, click.Option)]
    single = [option for option in options if not (option.multiple or option.is_flag)]
    for option in single:
        option.multiple = True
    given = {}
    with suppress(click.UsageError):  # which the command itself reports
        given = click.Command(None, params=[*options]).make_parser(context).parse_args(list(arguments))[0]
    for option in single:
        if len(values := list(dict.fromkeys(given.get(str(option.name), ())))) > 1:
            raise click.UsageError(f"{option.opts[0]} takes one value, but is given {' and '.join(values)}.", context)
