"""The command line. Each subcommand is the `command` of a module here, imported only when it is used."""

import atexit
import gc
import importlib
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import click

from grayling import __version__
from grayling.cli.endings import (
    Stopped,
    lacks_memory,
    memory_message,
    spare_address_space,
    stopping_on_signals,
    watch_memory,
)
from grayling.cli.repeated_options import refuse_repeats
from grayling.errors import GraylingError

_SIGNALED = 128  # the shell's status after a signal is this plus its number
_COMMANDS = [
    "index",
    "quant",
    "align",
    "estimate",
    "collect",
    "differences",
    "compare",
    "report",
    "explain",
    "export",
    "init",
    "run",
    "simulate",
    "train",
    "gpu-check",
]
_WITHOUT_PANDAS = {"quant", "align", "estimate", "collect", "explain", "export"}


class _NoPandas:
    """pyarrow would load pandas, where that is installed, only to see whether a list is one of its series."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name, name=name)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in [*_COMMANDS, "sheet", "paper"]:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, arguments = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            refuse_repeats(command, click.Context(command, ctx, name), arguments)
        return name, command, arguments

    def invoke(self, ctx: click.Context) -> object:
        arguments = list(ctx.args)
        try:
            with stopping_on_signals():
                return super().invoke(ctx)
        except click.UsageError as error:
            if error.ctx and error.ctx is not ctx:
                output = error.ctx.command.make_context(None, arguments, resilient_parsing=True).params.get("output")
                if isinstance(output, Path) and (output.is_file() or any(output.glob("[!.]*"))):
                    note = f"Any earlier result in {output} is still in place, unchanged."
                    raise click.UsageError(f"{error.format_message()}\n{note}", error.ctx) from error
            raise
        except KeyboardInterrupt as stop:
            number = stop.signal if isinstance(stop, Stopped) else signal.SIGINT
            with suppress(OSError):  # the terminal may be gone
                _say("\nInterrupted." if number == signal.SIGINT else f"\nStopped by {number.name}.", stop)
            ctx.exit(_SIGNALED + number)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__, prog_name="grayling")
@click.pass_context
def cli(ctx: click.Context) -> None:
    """Bulk RNA-seq quantification by real alignment."""
    if ctx.invoked_subcommand in _WITHOUT_PANDAS:
        sys.meta_path.insert(0, finder := _NoPandas())
        ctx.call_on_close(lambda: sys.meta_path.remove(finder))


def main() -> None:
    # Grayling runs its own threads, and BLAS would start one for each core of the node when NumPy is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own would not use what NumPy has freed
    gc.set_threshold(200_000)  # modules and annotations are many objects, and no garbage
    atexit.register(gc.freeze)  # or the interpreter would search them all once more
    try:
        watch_memory()
        spare_address_space()
        cli(prog_name="grayling")
    except SystemExit as stop:
        if isinstance(stop.code, int) and stop.code > _SIGNALED:
            # At once: a thread that came back from native code while the interpreter shut down would abort it.
            os._exit(stop.code)
        raise
    except Exception as error:
        if lacks_memory(error):
            symptom = "" if isinstance(error, MemoryError) else f"\nIt showed as: {error}"
            _say(f"error: {memory_message()}{symptom}", error)
            os._exit(1)
        if not isinstance(error, GraylingError | OSError):
            raise
        message = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
        _say(f"error: {message}", error)
        sys.exit(1)


def _say(message: str, error: BaseException) -> None:
    click.echo("\n".join([message, *getattr(error, "__notes__", [])]), err=True)
