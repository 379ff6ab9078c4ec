class Guard:
    """Until it is closed, a crash after a change to the open file prints `message` and exits with status 1."""

    def __init__(self, descriptor: int, message: bytes, /) -> None: ...
    def changed(self) -> bool: ...
    def close(self) -> None: ...

def on_unraisable(error: object, /) -> None:
    """For `sys.unraisablehook`. A MemoryError sends this process SIGURG."""

def explain_failed_allocations(message: bytes, /) -> None:
    """From now on, C++ that does not catch a lack of memory prints `message` and exits with status 1."""
