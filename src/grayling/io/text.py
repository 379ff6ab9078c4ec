"""Opening text inputs, plain or compressed, so that whatever goes wrong names the file."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from grayling.errors import GraylingError

MAX_LINE_LENGTH = 1_000_000
DAMAGE_SEARCH_BYTES = 1 << 26  # damaged data give garbage first, and fail their checksum later


class _Guarded(io.RawIOBase):
    """A stream whose failures are GraylingErrors: each decompressor has exception classes of its own."""

    def __init__(self, path: Path, stream: BinaryIO) -> None:
        self._path, self._stream = path, stream
        self.failed = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "memoryview") -> int:  # type: ignore[override]
        try:
            return self._stream.readinto(buffer)  # type: ignore[attr-defined,no-any-return]
        except MemoryError:
            raise
        except Exception as error:
            self.failed = True
            raise GraylingError(
                f"{self._path} is damaged or cut short ({error}). Copy or download it again."
            ) from error


@contextmanager
def open_bytes(path: Path, decompress: bool = True) -> Iterator[BinaryIO]:
    """If the block refuses what a compressed file holds, damage close behind that is reported instead."""
    try:
        stored = io.BufferedReader(path.open("rb"))  # buffered twice, so that `peek` waits for a slow pipe
    except OSError as error:
        raise GraylingError(f"{path} cannot be read: {error.strerror or error}.") from error
    with stored:
        stream = stored
        if decompress:
            # Imported here, since Snakemake reads the sample sheet in an environment that may have nothing else.
            from grayling.io.compressed import decompressing

            stream = decompressing(stored)
        guarded = _Guarded(path, stream)
        reader = io.BufferedReader(guarded, 1 << 16)
        try:
            yield reader
        except GraylingError:
            if stream is not stored and stored.seekable() and not guarded.failed:
                reader.read(DAMAGE_SEARCH_BYTES)
            raise


def read_lines(path: Path, decompress: bool = True) -> Iterator[str]:
    """The lines of a UTF-8 file, each ending in a line feed whatever the file has (the last may have none)."""
    number = 0
    with open_bytes(path, decompress) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8-sig")
        try:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH + 1), ""), 1):
                if len(line) > MAX_LINE_LENGTH:
                    raise GraylingError(f"{path}, line {number} is past the limit of {MAX_LINE_LENGTH:,} characters.")
                if "\0" in line:
                    raise _not_text(path, number)
                yield line
        except UnicodeDecodeError as error:
            # Text is decoded a block ahead of the lines.
            raise _not_text(path, number + len(error.object[: error.end].splitlines())) from None


def _not_text(path: Path, line: int) -> GraylingError:
    return GraylingError(
        f"{path}, line {line} is not UTF-8 text. Save the file as UTF-8 (in a spreadsheet: CSV UTF-8)."
    )
