import re

import numpy as np
import pysam
import pytest
from local_server import serving

from grayling.evaluation.paper.jobs import Trial
from grayling.evaluation.paper.tables import where
from grayling.evaluation.paper.trials import spike_ins
from grayling.evaluation.paper.trials.simulated import place_of
from grayling.reference.annotation import write_gtf
from grayling.reference.fasta import write_fasta
from grayling.reference.genome import reverse_complement
from grayling.simulate import Protocol, simulate_library, simulate_reference


def test_a_true_alignment_spells_the_transcripts_bases():
    (reference, _), random, spliced = simulate_reference(20), np.random.default_rng(1), 0
    for transcript in reference.transcripts:
        isoform, start = reference.isoforms[transcript.name], int(random.integers(len(transcript.sequence) - 75))
        place = place_of(isoform, start, 75)
        genome = reference.chromosomes[place.chromosome]
        bases = b"".join(genome[at : at + size] for kind, _, at, size in place.operations() if kind == "M")
        assert (reverse_complement(bases) if isoform.reverse else bases) == transcript.sequence[start : start + 75]
        spliced += "N" in place.cigar
    assert spliced > 5


def write_mixes(folder):
    """Stand-ins in the layout of the published files: two libraries of each mix, of four genes with one isoform."""
    reference, isoforms = simulate_reference(4)
    firsts = {each.gene: each.name for each in reversed(reference.transcripts)}
    levels = dict(zip(firsts.values(), [(1, 1, 4), (1, 2, 1), (1, 4, 2), (1, 1, 1)], strict=True))
    write_fasta(folder / "genome.fa", reference.chromosomes.items())
    write_gtf(folder / "annotation.gtf", isoforms)
    rows = "".join(f"1\t{name}\t{a}\t{b}\t{c}\n" for name, (a, b, c) in levels.items())
    (folder / "isoforms.tsv").write_text(f"c\ttranscript_id\tE0\tE1\tE2\n{rows}")
    libraries = [f"mix{mix}_{number}" for mix in (1, 2, 3) for number in (1, 2)]
    for sample, library in enumerate(libraries):
        shares = np.array([levels.get(each.name, [0] * 3)[sample // 2] for each in reference.transcripts], float)
        (batch,) = simulate_library(reference, shares, Protocol.plain(fragments=4000), sample=sample)
        mates = [folder / f"{mate}.fq" for mate in (1, 2)]
        for path, text in zip(mates, batch.fastq(), strict=True):
            path.write_bytes(text)
        pysam.fqimport(
            "-1", str(mates[0]), "-2", str(mates[1]), "-o", str(folder / f"{library}.bam"), catch_stdout=False
        )
    return libraries


@pytest.mark.slow
def test_spike_ins_are_fetched_and_scored_against_their_own_mix(tmp_path, monkeypatch):
    for name in "served", "scratch":
        (tmp_path / name).mkdir()
    monkeypatch.setattr(spike_ins, "LIBRARIES", write_mixes(tmp_path / "served"))
    with serving(tmp_path / "served") as host:
        spike_ins.fetch(
            tmp_path / "here", {path.name: f"http://{host}/{path.name}" for path in tmp_path.glob("served/*")}
        )
    trial = Trial(figure="spike_ins", peers=[], folder=str(tmp_path / "here"))
    rows, notes = spike_ins.score(trial, tmp_path / "scratch", 2)
    assert (len(rows), notes) == (3 * 6 * 4, [])
    assert max(spike_ins.errors(where(rows, method="Grayling full")).values()) < 0.15


def test_a_failed_download_leaves_no_part_and_its_cause_for_the_figure(tmp_path):
    (tmp_path / "there").write_text("whole")
    with serving(tmp_path) as host:
        spike_ins.fetch(tmp_path / "here", {name: f"http://{host}/{name}" for name in ("there", "gone")})
    rows, (note,) = spike_ins.score(Trial(figure="spike_ins", peers=[], folder=str(tmp_path / "here")), tmp_path, 1)
    assert (rows, (tmp_path / "here/there").exists()) == ([], False)
    assert re.match(r"gone could not be fetched \(.*404.*Delete .*here to try again", note)
