"""Molecules with UMIs, their PCR copies, and a plain directional method to hold the real one against."""

import random
from collections import Counter

from placing import mutate
from read_files import Read, fastq, written

from grayling.align import align_reads
from grayling.options import AlignOptions
from grayling.reads import Lane


def random_umi(generator, length):
    return "".join(generator.choices("ACGT", k=length))


def miscalled(generator, sequence, rate):
    return "".join(
        generator.choice("ACGT".replace(base, "")) if generator.random() < rate else base for base in sequence
    )


def distant_umis(count):
    """UMIs of 12 bases, any two of which differ in at least three."""
    return [
        mutate("AAAA", *(at for at in range(4) for _ in range(number >> 2 * at & 3))) * 3 for number in range(count)
    ]


def tag_library(transcripts, molecules, seed, umi_length=6, starts=200):
    """3' tags, each with about five copies: (UMI, read). Miscalls are 1 in 200, and a fifth of reads are trimmed."""
    generator, copies = random.Random(seed), []
    for transcript, count in zip(transcripts, molecules, strict=True):
        for _ in range(count):
            start, umi = len(transcript) - 70 - generator.randrange(starts), random_umi(generator, umi_length)
            for _ in range(1 + int(generator.expovariate(1 / 4.5))):
                length = generator.randint(40, 69) if generator.random() < 0.2 else 70
                copies.append(tuple(miscalled(generator, part, 0.005) for part in (umi, transcript[start:][:length])))
    generator.shuffle(copies)
    return copies


def directional(umis):
    """The number of molecules among these UMIs of one position, as Smith, Heger and Sudbery (2017) define it."""
    counts, reached, molecules = Counter(umis), set(), 0
    for root, _ in counts.most_common():
        molecules += root not in reached
        pending = [root]
        while pending:
            if (umi := pending.pop()) not in reached:
                reached.add(umi)
                pending += [
                    other
                    for other in counts
                    if sum(a != b for a, b in zip(umi, other, strict=True)) == 1
                    and counts[umi] >= 2 * counts[other] - 1
                ]
    return molecules


def named_lane(folder, copies, stem="reads"):
    """Each copy is its UMI, which goes in the name, and one read or two."""
    paths = [
        written(
            folder / f"{stem}{mate}.fq",
            fastq(Read(f"r{row}_{copy[0]}", copy[mate], "I" * len(copy[mate])) for row, copy in enumerate(copies)),
        )
        for mate in range(1, len(copies[0]))
    ]
    return Lane(*paths, umi="name")


def library_of(index, folder, copies):
    return align_reads(index, [named_lane(folder, copies)], AlignOptions(length_correction=False)).library
