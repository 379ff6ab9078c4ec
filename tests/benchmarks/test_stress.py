import random
import re
from collections import Counter, defaultdict

import pytest
from benchmarks.made_data import (
    GENOME,
    ISOFORMS,
    read_bases,
    read_fasta,
    read_truth,
    reverse_complement,
    sequence,
    write_data,
)

GTF = "chr20X/annotation.gtf.gz"


@pytest.fixture(autouse=True)
def reference(tmp_path):
    write_data(tmp_path)
    (tmp_path / "genome.fa").write_text("".join(f">{name}\n{bases}\n" for name, bases in GENOME.items()))


def test_transcripts_are_their_exons(script, tmp_path):
    script("make_set.py", "transcripts", "genome.fa", GTF, "out.fa")
    assert read_fasta(tmp_path / "out.fa") == {name: sequence(name) for name in ISOFORMS}


def test_the_truth_counts_the_reads_of_each_transcript(script, tmp_path):
    options = "--pairs", 2000, "--mix", 0.5, 0.4, 0.1, "--profile", "chr20X/profile.tsv.gz"
    script("make_set.py", "reads", "genome.fa", GTF, "out", *options)
    firsts, seconds = (read_bases(tmp_path / f"out_{mate}.fq.gz") for mate in (1, 2))
    sequences = {name: sequence(name) for name, isoform in ISOFORMS.items() if isoform.tpm}
    found = Counter(
        name
        for first, second in zip(firsts, seconds, strict=True)
        for name, bases in sequences.items()
        if all(any(read[at : at + 20] in bases for at in (0, 40, 80)) for read in (reverse_complement(first), second))
    )
    truth = read_truth(tmp_path / "out.truth.tsv")
    assert len(firsts) == 2000 and sum(truth.values()) == pytest.approx(1000, abs=70)
    assert truth == pytest.approx({"ENST2": 0, **found}, abs=3)


def test_enriched_genes_have_that_many_different_isoforms(script, tmp_path):
    script("make_set.py", "isoforms", GTF, "out.gtf", "--genes", 2, "--isoforms", 30)
    exons = defaultdict(list)
    for line in (tmp_path / "out.gtf").read_text().splitlines():
        exons[tuple(re.findall(r'"(.*?)"', line))].append(tuple(line.split("\t")[3:5]))
    assert list(Counter(gene for gene, _ in exons).values()) == [30, 30]
    assert len(set(map(tuple, exons.values()))) == 60


def test_only_a_repeat_is_copied(script, tmp_path):
    unit = "".join(random.Random(1).choices("ACGT", k=300))
    spacers = [GENOME["chr20"][start : start + 1000] for start in range(0, 7000, 1000)]
    (tmp_path / "genome.fa").write_text(f">one\n{unit.join(spacers)}\n")
    script("make_set.py", "repeats", "genome.fa", "out.fa", "--times", 3)
    copies = read_fasta(tmp_path / "out.fa")
    assert list(copies) == ["copy1", "copy2"]
    for copy in copies.values():
        assert len(copy) == pytest.approx(6 * 320, abs=12)  # with a margin of 10 on each side
        assert 0.6 < sum(copy[at : at + 10] in unit for at in range(len(copy))) / len(copy) < 0.95


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["isoforms", GTF, "out", "--genes", 4], "Only 3 genes"),
        (["reads", "genome.fa", GTF, "out", "--mix", 1, 1, 0], "add up to 1"),
    ],
)
def test_what_cannot_be_made_is_refused(script, tmp_path, words, message):
    result = script("make_set.py", *words, check=False)
    assert result.returncode == 1 and message in result.stdout
    assert not list(tmp_path.glob("*out*"))
