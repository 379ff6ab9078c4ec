"""BAM files from bytes of records. ISA-L compresses them: the zlib in pysam's wheels takes longer than all else."""

import struct
from collections.abc import Sequence

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from grayling import __version__

_BLOCK_BYTES = 0xF000  # which cannot grow past the 64 KiB of a block
_BLOCK_START = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0"
END_BLOCK = _BLOCK_START + b"\x1b\0\x03\0" + bytes(8)


def compressed(data: bytes | NDArray[np.uint8]) -> bytes:
    view, parts = memoryview(data), []  # type: ignore[arg-type]
    for start in range(0, len(view), _BLOCK_BYTES):
        block = view[start : start + _BLOCK_BYTES]
        deflated = isal_zlib.compress(block, 2, wbits=-15)
        size, end = struct.pack("<H", len(deflated) + 25), struct.pack("<II", isal_zlib.crc32(block), len(block))
        parts += [_BLOCK_START, size, deflated, end]
    return b"".join(parts)


def header(order: str, names: Sequence[str], lengths: Sequence[int], read_group: str = "") -> bytes:
    """Compressed. `order` is the rest of the first line."""
    sequences = list(zip(names, lengths, strict=True))
    lines = [f"@HD\tVN:1.6\t{order}", *(f"@SQ\tSN:{name}\tLN:{length}" for name, length in sequences)]
    lines += [f"@RG\tID:{read_group}\tSM:{read_group}\tLB:{read_group}\tPL:ILLUMINA"] * bool(read_group)
    lines += [f"@PG\tID:grayling\tPN:grayling\tVN:{__version__}", ""]

    def sized(data: bytes) -> bytes:
        return struct.pack("<I", len(data)) + data

    table = b"".join(sized(name.encode() + b"\0") + struct.pack("<I", length) for name, length in sequences)
    return compressed(b"BAM\1" + sized("\n".join(lines).encode()) + struct.pack("<I", len(names)) + table)
