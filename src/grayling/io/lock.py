"""A lock that the system lifts when its process dies, and whose file is gone while nobody holds it."""

import fcntl
import os
from contextlib import suppress
from pathlib import Path

_ATTEMPTS = 10

_holders: dict[tuple[int, str], "Lock"] = {}  # the system's locks do not keep the threads of one process apart


class Lock:
    """A POSIX lock, which cluster file systems share between nodes more widely than they do `flock`."""

    def __init__(self, path: Path) -> None:
        self._path, self._key = path, (os.getpid(), os.path.realpath(path))
        self._descriptor: int | None = None
        self._held = False

    def acquire(self) -> bool:
        """False if another has it. Makes the folders on the way to the file."""
        if _holders.setdefault(self._key, self) is not self:
            return False
        for _ in range(_ATTEMPTS):
            # A run that ends at this moment removes the file and its folders.
            with suppress(FileNotFoundError, FileExistsError):
                return self._attempt()
        return self._attempt()

    def release(self) -> None:
        """May be repeated, and may follow an `acquire` that failed."""
        if self._held:
            with suppress(OSError):
                self._path.unlink()
            self._held = False
        self._close()
        if _holders.get(self._key) is self:
            del _holders[self._key]

    def _attempt(self) -> bool:
        self._close()
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            fcntl.lockf(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
        except OSError:
            pass  # NFS, Lustre and SMB may be mounted without locks, and each has its own code for that
        self._held = os.path.samestat(os.fstat(self._descriptor), self._path.stat())
        return self._held

    def _close(self) -> None:
        descriptor, self._descriptor = self._descriptor, None
        if descriptor is not None:
            os.close(descriptor)
