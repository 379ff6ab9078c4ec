"""Output that appears whole or not at all, from one run at a time.

A run claims an output before it starts to work. The claim is a hidden folder beside a file, or inside a folder, with a
lock and the run's scratch folder in it. Its name is fixed, so the next run finds what a killed one has left.
"""

import errno
import os
import shutil
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from grayling.errors import GraylingError
from grayling.io.lock import Lock

EARLIER = "earlier"  # in a scratch folder: files of the earlier result, which must outlive a kill

_FOLDER_CLAIM = ".grayling.partial"
_PROOF = "claimed"


class Claim:
    def __init__(self, output: Path, hidden: Path) -> None:
        self.output, self._hidden = output, hidden
        self.scratch = hidden / uuid.uuid4().hex
        self._lock = Lock(hidden / "lock")
        self._made = [folder for folder in hidden.parents if not os.path.lexists(folder)]
        self._leftovers: list[Path] = []

    def take(self, wait: bool) -> None:
        while not self._lock.acquire():
            if not wait:
                raise self._taken()
            time.sleep(0.05)
        self.scratch.mkdir()
        (self.scratch / _PROOF).touch()
        self._leftovers = [other for other in self._hidden.iterdir() if other.is_dir() and other != self.scratch]
        for other in self._leftovers:
            with suppress(OSError):
                (other / _PROOF).unlink()
            if not (other / EARLIER).exists():
                shutil.rmtree(other, ignore_errors=True)

    def confirm(self) -> None:
        """Where locks do not reach from one node to another, a later run takes this one for dead, and wins."""
        if not (self.scratch / _PROOF).exists():
            raise self._taken()

    def release(self, succeeded: bool) -> None:
        """May be repeated."""
        for folder in [self.scratch, *(self._leftovers if succeeded else [])]:
            shutil.rmtree(folder, ignore_errors=True)
        self._lock.release()
        for folder in [self._hidden, *([] if succeeded else self._made)]:
            with suppress(OSError):
                folder.rmdir()  # only if it is empty

    def _taken(self) -> GraylingError:
        return GraylingError(f"another run is writing to {self.output}. Wait for it to end, or choose another output.")


class _Claims(threading.local):
    def __init__(self) -> None:
        self.held: dict[Path, Claim] = {}  # by the hidden folder


_claims = _Claims()


@contextmanager
def claiming(*files: Path | None) -> Iterator[None]:
    """Refuse files that cannot be written or that another run has, and keep other runs from them during the block."""
    paths = [path for path in files if path]
    with ExitStack() as claims:
        for number, path in enumerate(paths):
            if os.path.realpath(path) in map(os.path.realpath, paths[:number]):
                raise GraylingError(f"{path} is given for two outputs.")
            claims.enter_context(_claim_file(path, wait=False))
            claims.enter_context(_noting_earlier(path, [path]))
        yield


@contextmanager
def claiming_folder(folder: Path, marks: str) -> Iterator[Claim]:
    """As `claiming`, for all the files in a folder. `marks` is a pattern for those that a new result replaces first."""
    with _claim(folder, folder / _FOLDER_CLAIM, wait=False) as claim, _noting_earlier(folder, list(folder.glob(marks))):
        yield claim


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path; the file written there takes the place of `path` if the block succeeds."""
    with _claim_file(path, wait=True) as claim:
        scratch = claim.scratch / "files" / path.name
        try:
            scratch.parent.mkdir(exist_ok=True)
            yield scratch
            claim.confirm()
            os.replace(scratch, path)  # noqa: PTH105
        except OSError as error:
            claim.confirm()
            # A failed write names no file, or one that the user does not know.
            if error.strerror and (not error.filename or str(error.filename).startswith(str(scratch))):
                error.filename = str(path)
            raise


def _claim_file(path: Path, wait: bool) -> AbstractContextManager[Claim]:
    if os.path.exists(path) and not path.is_file():  # noqa: PTH110 (which raises for a folder that cannot be read)
        raise GraylingError(f"Cannot write {path}: it is a folder, a pipe or a device.")
    whole_folder = path.parent / _FOLDER_CLAIM
    hidden = whole_folder if _real(whole_folder) in _claims.held else path.parent / f".{path.name}.partial"
    return _claim(path, hidden, wait)


@contextmanager
def _claim(output: Path, hidden: Path, wait: bool) -> Iterator[Claim]:
    """A thread may claim what it holds already."""
    if (key := _real(hidden)) in _claims.held:
        yield _claims.held[key]
        return
    claim, succeeded = Claim(output, hidden), False
    try:
        _claims.held[key] = claim
        try:
            claim.take(wait)
        except OSError as error:
            cause = os.strerror(errno.ENOTDIR) if isinstance(error, FileExistsError) else error.strerror
            raise GraylingError(f"Cannot write {output}: {cause}.") from error
        yield claim
        succeeded = True
    finally:
        _claims.held.pop(key, None)
        try:
            claim.release(succeeded)
        except KeyboardInterrupt:
            claim.release(succeeded)
            raise


@contextmanager
def _noting_earlier(output: Path, marks: list[Path]) -> Iterator[None]:
    """An error says so if it leaves a result that could be taken for this run's."""

    def identities() -> list[int]:
        return [mark.stat().st_ino for mark in marks if mark.exists()]

    before, note = identities(), f"The earlier result in {output} is still in place, unchanged."
    try:
        yield
    except BaseException as error:
        if before and identities() == before and note not in getattr(error, "__notes__", []):
            error.add_note(note)
        raise


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
