"""One file of reads, taken a number of records at a time."""

import codecs
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from grayling import _reads
from grayling._reads import MAX_READ_LENGTH, MAX_RECORD_BYTES, Fault
from grayling.errors import GraylingError
from grayling.reads.batch import TEXT_PADDING, TEXT_START, Reads, TextPool
from grayling.reads.stream import ByteStream

HEAD_BYTES = 1 << 16
MIN_READ_BYTES = 1 << 12
MAX_TEXT_BYTES = 2**32 - 1  # offsets have 32 bits

CAUSES = {
    Fault.NO_HEADER: "does not start with '@'. Is a line missing or extra before it?",
    Fault.NO_SEPARATOR: "has no '+' line after its sequence.",
    Fault.QUALITY_LENGTH: "has a quality line that is not as long as its sequence.",
    Fault.CUT: "is cut short: the file ends inside it. Was the file copied in full?",
    Fault.LONG_READ: f"is longer than the limit of {MAX_READ_LENGTH:,} bases. Grayling takes short reads only.",
    Fault.LONG_RECORD: f"is longer than the limit of {MAX_RECORD_BYTES:,} bytes for all the lines of a record.",
    Fault.BAD_BASE: "has {byte} in its sequence, which is not a base.",
    Fault.BAD_QUALITY: "has {byte} in its quality line, which is not a Phred+33 quality.",
}


def quoted(text: bytes) -> str:
    """Short, and safe to print on a terminal whatever the file holds."""
    return repr(text[:60])[1:] + ("..." if len(text) > 60 else "")


class ReadFile:
    """`head` and `take` need one thread at a time; `check` can run beside them."""

    def __init__(self, stream: ByteStream, pool: TextPool) -> None:
        self.stream = stream
        self.path: Path = stream.path
        self.taken = 0  # records
        self._pool = pool
        self._rest = b""  # read from the stream, but in no record yet
        self._ended = False
        self._fasta = False
        self._record_bytes = 256.0  # the mean of the latest batch
        self._head_record_bytes = self._record_bytes

    @cached_property
    def head(self) -> Reads:
        """The first records, to judge the file by, whatever the batch size. `take` still starts with them."""
        buffer = bytearray(HEAD_BYTES)
        size = self.stream.readinto(memoryview(buffer))
        self._ended = size < HEAD_BYTES
        self._rest = bytes(buffer[:size]).removeprefix(codecs.BOM_UTF8)
        self._fasta = self._rest.lstrip().startswith(b">")
        self._refuse_other_formats(self._rest.lstrip())

        text, end = self._text_with_rest(0)
        records = np.empty((size // 2 + 1, 5), np.uint32)
        position, count, _ = _reads.scan(text, TEXT_START, end, self._ended, self._fasta, records)
        if count:
            self._record_bytes = self._head_record_bytes = (position - TEXT_START) / count
        sound, _, _ = _reads.check(text, records[:count])
        head = Reads(text, records[:sound])
        self._refuse_phred_64(head)
        return head

    def records_in(self, size: int) -> int:
        """How many such as the head's go into so many bytes."""
        _ = self.head
        return int(size / self._head_record_bytes)

    def take(self, wanted: int) -> Reads:
        """The next records, not yet checked. Fewer than `wanted` means that the file has ended."""
        _ = self.head
        records = np.empty((wanted, 5), np.uint32)
        text, end = self._text_with_rest(self._bytes_for(wanted))
        position, count, scanned = TEXT_START, 0, False
        while True:
            # Aim just past the last record, since what is left over is copied to the next text.
            missing = self._bytes_for(wanted - count) - (end - position)
            if not self._ended and (missing > 0 or scanned):
                text, end = self._extend(text, end, max(missing, MIN_READ_BYTES))
            position, found, fault = _reads.scan(text, position, end, self._ended, self._fasta, records[count:])
            count, scanned = count + found, True
            if fault is not Fault.NONE:
                self.check(Reads(text, records[:count]), self.taken)
                line = text[position : min(end, position + MAX_RECORD_BYTES)].tobytes().lstrip().split(b"\n")[0]
                raise self._fault(self.taken + count, line.rstrip(), CAUSES[fault])
            if count:
                self._record_bytes = (position - TEXT_START) / count
            if count == wanted or self._ended:
                break
        self._rest = text[position:end].tobytes()
        self.taken += count
        return Reads(text, records[:count])

    def check(self, reads: Reads, before: int) -> None:
        """Finish what `take` gave, when `before` records had been taken already."""
        sound, fault, byte = _reads.check(reads.text, reads.records)
        if fault is not Fault.NONE:
            raise self._fault(before + sound, reads.name(sound), CAUSES[fault].format(byte=quoted(bytes([byte]))))

    def _bytes_for(self, records: int) -> int:
        return int(records * self._record_bytes * 1.002)

    def _text_with_rest(self, room: int) -> tuple[NDArray[np.uint8], int]:
        end = TEXT_START + len(self._rest)
        text = self._pool.take(end + (0 if self._ended else room + MIN_READ_BYTES) + TEXT_PADDING)
        text.data[TEXT_START:end] = self._rest
        return text, end

    def _extend(self, text: NDArray[np.uint8], end: int, size: int) -> tuple[NDArray[np.uint8], int]:
        if end + size > MAX_TEXT_BYTES:
            raise GraylingError(f"{self.path} has records so long that a batch passes 4 GB. Shorten the reads' names.")
        if end + size + TEXT_PADDING > len(text):
            larger = self._pool.take(end + size + TEXT_PADDING)
            larger[:end] = text[:end]
            text = larger
        count = self.stream.readinto(text.data[end : end + size])
        self._ended = count < size
        return text, end + count

    def _fault(self, before: int, label: bytes, cause: str) -> GraylingError:
        message = f"{self.path}: record {before + 1:,} ({quoted(label)}) {cause}"
        hint = "\nIf the record is garbled, the compressed file may be corrupt: test it (gzip -t)."
        return self.stream.damage() or GraylingError(message if self.stream.verified else message + hint)

    def _refuse_other_formats(self, start: bytes) -> None:
        if start.startswith((b"BAM\x01", b"CRAM", b"@HD\t", b"@SQ\t")):
            raise GraylingError(
                f"{self.path} holds alignments, not FASTQ or FASTA reads.\n"
                "Pass a transcriptome BAM with --bam, or turn the file into reads with `samtools fastq`."
            )
        if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise GraylingError(f"{self.path} is UTF-16 text. Convert it with `iconv -f UTF-16 -t UTF-8`.")
        if start and not start.startswith((b"@", b">")):
            line = quoted(start.splitlines()[0])
            message = f"{self.path} is not a FASTQ or FASTA file: it starts with {line}, not with '@' or '>'."
            raise self.stream.damage() or GraylingError(message)
        if b"\r" in start.split(b"\n")[0].rstrip():
            raise GraylingError(f"{self.path} ends its lines with carriage returns alone. Convert it with `mac2unix`.")

    def _refuse_phred_64(self, head: Reads) -> None:
        # Read as Phred+33, these would be qualities from 26 up to about 70, which no short-read instrument gives.
        seen = set(b"".join(map(head.quality, range(len(head)))))
        if len(seen) > 1 and min(seen) >= ord(";") and ord("^") <= max(seen) <= ord("j"):
            raise GraylingError(
                f"{self.path} has qualities from {chr(min(seen))!r} to {chr(max(seen))!r}, which is the old Phred+64 "
                "encoding.\nConvert it with `seqtk seq -Q64 -V`."
            )
