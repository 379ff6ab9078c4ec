"""How a command ends when it cannot finish: by a signal, or for lack of memory."""

import errno
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from grayling._guard import watch_allocations
from grayling.errors import GraylingError
from grayling.threads import memory_limits

_M_ARENA_MAX = -8
_LIMIT_FOR_AN_ARENA = 8 << 26  # so that together they take an eighth
_LEAST_ADDRESS_SPACE = 200 << 20  # with less, BLAS ends the process with a message of its own
_NEAR_LIMIT = 1 << 27  # more than a library or a thread asks for at once
_USED = {"-v": "VmPeak:", "-d": "VmData:"}  # what each limit is held against, in /proc/self/status


class Stopped(KeyboardInterrupt):
    """Unwinds as Ctrl-C does."""

    def __init__(self, number: int) -> None:
        self.signal = signal.Signals(number)


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    """Schedulers end a job with SIGTERM, and a closed terminal with SIGHUP, unless `nohup` has that ignored."""

    def stop(number: int, _: object) -> None:
        if not isinstance(sys.exception(), KeyboardInterrupt):  # a second signal must not cut the cleanup short
            raise Stopped(number)

    numbers = [number for number in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def watch_memory() -> None:
    """For a lack of memory that no exception would report. Arrow leaves some uncaught, and Python waits for good
    for a thread that dies of it as it starts."""

    def report(*_: object) -> None:
        signal.signal(signal.SIGURG, signal.SIG_IGN)
        raise MemoryError

    signal.signal(signal.SIGURG, report)
    watch_allocations(f"error: {memory_message()}\n".encode())


def spare_address_space() -> None:
    """glibc reserves 64 MiB for each thread, which on a large node would use up `ulimit -v` with nothing in it."""
    if limit := memory_limits().get("-v"):
        if limit < _LEAST_ADDRESS_SPACE:
            raise MemoryError
        import ctypes

        with suppress(AttributeError):  # another C library
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, min(max(limit // _LIMIT_FOR_AN_ARENA, 1), 1 << 16))


def lacks_memory(error: BaseException | None) -> bool:
    """Whether that is behind this error. Threads, the loader and libraries each fail in a way of their own, so an
    error that nothing explains is put down to a limit that the process has come near."""
    if isinstance(error, GraylingError):  # the GPU's memory is not ours
        return not str(error).startswith("The GPU") and lacks_memory(error.__cause__ or error.__context__)
    if isinstance(error, OSError) and error.errno:
        return error.errno == errno.ENOMEM
    return isinstance(error, MemoryError) or (error is not None and _near_limit())


def _near_limit() -> bool:
    try:
        status = Path("/proc/self/status").read_text().split()
        used = {flag: int(status[status.index(field) + 1]) << 10 for flag, field in _USED.items()}
        return any(used[flag] + _NEAR_LIMIT > size for flag, size in memory_limits().items())
    except (OSError, MemoryError) as error:  # only Linux has that file, and only Linux enforces the limits
        return isinstance(error, MemoryError)


def memory_message() -> str:
    stated = "".join(f" `ulimit {flag}` allows {size >> 20:,} MiB." for flag, size in memory_limits().items())
    return f"out of memory.{stated} Give the job more memory, or use fewer --threads."
