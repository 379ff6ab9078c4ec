"""The header of a BAM or SAM file."""

import io
import re
from pathlib import Path
from typing import Any, NamedTuple

from grayling.errors import GraylingError

_SAM_HEADER = re.compile(rb"@(HD|SQ|RG|PG|CO)\t")
_STEP_BYTES = 1 << 20


class Header(NamedTuple):
    text: str
    references: list[str]
    lengths: list[int]
    is_binary: bool


def read_header(path: Path, file: "io.BufferedReader[Any]") -> Header:
    """Leaves `file` at the first record."""
    start = file.peek(4)[:4]
    try:
        if start == b"BAM\1":
            return _binary_header(file)
        if _SAM_HEADER.match(start):
            return _text_header(file)
    except UnicodeError:
        raise GraylingError(
            f"{path} has a header that is not UTF-8 text. Replace it with `samtools reheader`."
        ) from None
    except (EOFError, KeyError, ValueError) as error:
        raise GraylingError(f"{path} is not a BAM file, or its header is damaged or cut short.") from error
    if start == b"CRAM":
        raise GraylingError(f"{path} is CRAM. Convert it with `samtools view -b`.")
    raise GraylingError(f"{path} is not a BAM file, nor SAM with a header. Give FASTQ or FASTA reads with -1 and -2.")


def _binary_header(file: io.BufferedReader) -> Header:
    def exactly(size: int) -> bytes:
        data = bytearray()
        while len(data) < size:  # in steps, since a damaged size may be gigabytes
            if not (more := file.read(min(size - len(data), _STEP_BYTES))):
                raise EOFError
            data += more
        return bytes(data)

    def number() -> int:
        return int.from_bytes(exactly(4), "little")

    def text() -> str:
        return exactly(number()).rstrip(b"\0").decode()

    _, lines = exactly(4), text()
    sequences = [(text(), number()) for _ in range(number())]
    return Header(lines, [name for name, _ in sequences], [length for _, length in sequences], True)


def _text_header(file: io.BufferedReader) -> Header:
    lines = []
    while file.peek(1).startswith(b"@"):
        lines.append(file.readline().decode().rstrip())
    sequences = [{cell[:3]: cell[3:] for cell in line.split("\t")} for line in lines if line.startswith("@SQ\t")]
    return Header(
        "\n".join(lines), [each["SN:"] for each in sequences], [int(each["LN:"]) for each in sequences], False
    )
