"""Joining transcripts, annotation, genome and spike-ins."""

from collections.abc import Sequence
from pathlib import Path

from grayling.errors import GraylingError
from grayling.formats.annotation import Isoform, read_annotation
from grayling.reference.genome import cut_transcripts, differs_from_genome, gene_spans, place_isoforms
from grayling.reference.names import category, match_names, some
from grayling.reference.records import Reference, Transcript
from grayling.reference.sequences import GENOME_ADVICE, SequenceReader, check_count
from grayling.reference.tx2gene import no_common_identifier, read_tx2gene


def read_reference(
    transcripts: Sequence[Path] = (),
    genome: Path | None = None,
    gtf: Path | None = None,
    tx2gene: Path | None = None,
    spike_ins: Path | None = None,
) -> Reference:
    """Transcripts come from FASTA files, or else from `genome` and `gtf`; spike-ins follow them.

    Genes come from `gtf` or `tx2gene`, or without either from GENCODE or Ensembl headers.
    """
    if gtf and tx2gene:
        raise GraylingError("Give either a GTF or a tx2gene table, not both: they could disagree on the genes.")
    if not transcripts and not (genome and gtf):
        raise GraylingError("Give a transcript FASTA, or a genome and a GTF to cut the transcripts from.")

    reader = SequenceReader(filter(None, [*transcripts, genome, spike_ins]))
    found = [transcript for path in transcripts for transcript in reader.transcripts(path)]
    spikes = reader.transcripts(spike_ins) if spike_ins else []
    spike_names = {spike.name for spike in spikes}
    warnings: list[str] = []

    # Small files are checked against each other before the genome is read, which takes longest.
    isoforms = read_annotation(gtf) if gtf else []
    matched = _match_isoforms(found, isoforms, gtf, transcripts[0]) if gtf and found else {}
    if found and (annotation := gtf or tx2gene):
        names = [transcript.name for transcript in found]
        genes = read_tx2gene(tx2gene, names) if tx2gene else {name: isoform.gene for name, isoform in matched.items()}
        found = [_annotated(each, genes.get(each.name), matched.get(each.name)) for each in found]
        if missing := [name for name in names if name not in genes]:
            warnings.append(
                f"{len(missing):,} of {len(names):,} transcripts are not in {annotation} ({some(missing)}). "
                "They keep their reads, but have no gene."
            )

    # A spike-in that the genome has too would compete with itself.
    chromosomes = reader.chromosomes(genome) if genome else {}
    chromosomes = {name: sequence for name, sequence in chromosomes.items() if name not in spike_names}
    spans, placed = [], {}
    if genome and gtf:
        isoforms = [isoform for isoform in isoforms if isoform.chromosome not in spike_names]
        isoforms, unplaced = place_isoforms(isoforms, chromosomes, gtf, genome)
        if found:
            warnings += [f"{warning} Their unspliced RNA is left out." for warning in unplaced]
            other_assembly = _assembly_warnings(found, matched, chromosomes, gtf, genome)
            warnings += other_assembly
        else:
            found, repeated = cut_transcripts(isoforms, chromosomes)
            matched, other_assembly = {isoform.name: isoform for isoform in reversed(isoforms)}, []
            reader.add(found, gtf)
            warnings += [f"{warning} They are left out." for warning in unplaced] + repeated
        placed = (
            {} if other_assembly else {name: each for name, each in matched.items() if each.chromosome in chromosomes}
        )
        spans = gene_spans(isoforms, {transcript.gene for transcript in found})
        check_count(len(found) + len(spikes) + len(spans), gtf)

    if any(transcript.gene for transcript in found):
        spikes = [_annotated(spike, spike.gene or spike.name, None) for spike in spikes]
    return Reference(found + spikes, chromosomes, spans, warnings, placed)


def _annotated(transcript: Transcript, gene: str | None, isoform: Isoform | None) -> Transcript:
    kind = category(isoform.chromosome, isoform.biotype) if isoform else None
    return Transcript(transcript.name, gene, kind or transcript.category, transcript.sequence)


def _match_isoforms(
    transcripts: list[Transcript], isoforms: list[Isoform], gtf: Path, fasta: Path
) -> dict[str, Isoform]:
    names = [transcript.name for transcript in transcripts]
    matched: dict[str, Isoform] = {}
    for known in (
        {isoform.name: isoform for isoform in reversed(isoforms)},
        {isoform.identifier: isoform for isoform in reversed(isoforms) if isoform.identifier},
    ):
        matched = {name: known[listed] for name, listed in match_names(names, known).items()} | matched
    if matched:
        return matched
    if names[0] in {isoform.chromosome for isoform in isoforms}:
        raise GraylingError(f"{fasta} holds {names[0]}, which is a chromosome in {gtf}. {GENOME_ADVICE}")
    raise no_common_identifier(gtf, isoforms[0].name, names[0])


def _assembly_warnings(
    transcripts: list[Transcript], matched: dict[str, Isoform], chromosomes: dict[str, bytes], gtf: Path, genome: Path
) -> list[str]:
    pairs = [
        (transcript, isoform)
        for transcript in transcripts
        if (isoform := matched.get(transcript.name)) and isoform.bounds and isoform.chromosome in chromosomes
    ]
    if not differs_from_genome(pairs, chromosomes):
        return []
    return [
        f"Most transcripts do not have the sequence that {genome} has at their exons in {gtf}, so unspliced RNA will "
        "be misjudged. Are the files of different assemblies?"
    ]
