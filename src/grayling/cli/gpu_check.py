import click

from grayling import gpu
from grayling.cli.shared import threads_option
from grayling.errors import GraylingError
from grayling.gpu import nvrtc
from grayling.gpu.sources import MODULES, source_of


@click.command()
@click.option("--compile-only", is_flag=True, help="Only compile the kernels, which needs no GPU or driver.")
@click.option("--no-timing", is_flag=True, help="Stop after the comparison with the CPU.")
@click.option("--pairs", type=click.IntRange(1), show_default="2 M a thread, up to 40 M", help="For the timing.")
@threads_option
def command(compile_only: bool, no_timing: bool, pairs: int | None, threads: int) -> None:
    """Test the GPU against the CPU on simulated reads, and time it."""
    if compile_only:
        for architecture in nvrtc.ARCHITECTURES:
            for module in MODULES:
                nvrtc.compile_source(source_of(module), architecture)
            click.echo(f"{architecture}: compiled {len(MODULES)} modules with NVRTC {nvrtc.version()}")
        return
    if reason := gpu.absence():
        raise GraylingError(f"There is no GPU to check: {reason}. --compile-only needs none.")
    from grayling.gpu.selftest import require_sound

    # These explain whatever keeps CuPy from working, so they come before anything else that imports it.
    require_sound("alignment", anew=True)
    require_sound("estimation", anew=True)
    click.echo("passed the self-tests of --device auto")
    from grayling.evaluation.gpu_timing import time_devices
    from grayling.gpu.check import compare_devices

    for line in compare_devices():
        click.echo(line)
    for line in [] if no_timing else time_devices(threads, pairs or min(2 * threads, 40) * 10**6):
        click.echo(line)
    click.echo("passed")
