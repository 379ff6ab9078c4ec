"""Joining transcripts, annotation, genome and spike-ins."""

from collections.abc import Sequence
from pathlib import Path

from grayling.errors import GraylingError
from grayling.formats.annotation import Annotation, Isoform, read_annotation
from grayling.reference.copies import blanked, copy_warnings, find_copies, mask
from grayling.reference.genome import (
    cut_transcript,
    differs_from_genome,
    first_loci,
    gene_spans,
    place_isoforms,
    tell_apart,
)
from grayling.reference.names import category, is_alternate, match_names, some
from grayling.reference.records import Reference, Transcript
from grayling.reference.sequences import GENOME_ADVICE, SequenceReader, check_count, check_name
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
    annotation = read_annotation(gtf) if gtf else Annotation()
    matched = _match_isoforms(found, annotation.isoforms, gtf, transcripts[0]) if gtf and found else {}
    if found and (table := gtf or tx2gene):
        names = [transcript.name for transcript in found]
        genes = read_tx2gene(tx2gene, names) if tx2gene else {name: isoform.gene for name, isoform in matched.items()}
        found = [_annotated(each, genes.get(each.name), matched.get(each.name)) for each in found]
        if missing := [name for name in names if name not in genes]:
            warnings.append(
                f"{len(missing):,} of {len(names):,} transcripts are not in {table} ({some(missing)}). "
                "They keep their reads, but have no gene."
            )
        _check_names(found, table)
    symbols, biotypes = reader.labels["symbol"] | annotation.symbols, reader.labels["biotype"] | annotation.biotypes

    # A spike-in that the genome has too would compete with itself.
    chromosomes, alternates = reader.chromosomes(genome) if genome else ({}, [])
    chromosomes = {name: sequence for name, sequence in chromosomes.items() if name not in spike_names}
    placed: dict[str, Isoform] = {}
    isoforms: list[Isoform] = []
    repeats: list[Isoform] = []
    is_other_assembly = False
    if genome and gtf:
        isoforms = [isoform for isoform in annotation.isoforms if isoform.chromosome not in spike_names]
        isoforms, unplaced = place_isoforms(isoforms, chromosomes, gtf, genome, annotation.circular)
        named, repeats = tell_apart(isoforms, chromosomes, set(alternates))
        if found:
            warnings += [f"{warning} Their unspliced RNA is left out." for warning in unplaced]
            placed = {name: named[each.name] for name, each in matched.items() if each.name in named}
            if is_other_assembly := differs_from_genome(found, placed, chromosomes):
                warnings.append(
                    f"Most transcripts do not have the sequence that {genome} has at their exons in {gtf}, so unspliced "
                    "RNA will be misjudged. Are the files of different assemblies?"
                )
        else:
            found, placed = [cut_transcript(isoform, chromosomes) for isoform in named.values()], named
            reader.add(found, gtf)
            _check_names(found, gtf)
            warnings += [f"{warning} They are left out." for warning in unplaced]
            warnings += _place_warnings(annotation, named, repeats, gtf)
        isoforms = list(named.values())

    copies = find_copies(found, matched | placed, repeats, symbols, chromosomes, set(alternates))
    warnings += copy_warnings(copies, alternates)
    found = [blanked(each) if each.name in copies.transcripts else each for each in found]
    mask(chromosomes, copies.regions + copies.repeats)
    for name in alternates:
        chromosomes.pop(name, None)
    placed = {
        name: isoform
        for name, isoform in placed.items()
        if isoform.chromosome in chromosomes and name not in copies.transcripts and not is_other_assembly
    }
    present = {each.gene for each in found if each.name not in copies.transcripts}
    spans = gene_spans([isoform for isoform in isoforms if isoform.chromosome in chromosomes], present)
    if gtf:
        check_count(len(found) + len(spikes) + len(spans), gtf)

    if any(present):
        spikes = [_annotated(spike, spike.gene or spike.name, None) for spike in spikes]
    kept = {transcript.gene for transcript in found + spikes}
    symbols, biotypes = ({gene: each[gene] for gene in each if gene in kept} for each in (symbols, biotypes))
    return Reference(found + spikes, chromosomes, spans, warnings, placed, symbols, biotypes, annotation.left_out)


def _annotated(transcript: Transcript, gene: str | None, isoform: Isoform | None) -> Transcript:
    kind = category(isoform.chromosome, isoform.biotype) if isoform else None
    return Transcript(transcript.name, gene, kind or transcript.category, transcript.sequence)


def _match_isoforms(
    transcripts: list[Transcript], isoforms: list[Isoform], gtf: Path, fasta: Path
) -> dict[str, Isoform]:
    names = [transcript.name for transcript in transcripts]
    alternates = set(filter(is_alternate, {isoform.chromosome for isoform in isoforms}))
    known = first_loci(isoforms, alternates)
    matched = {name: known[listed] for name, listed in match_names(names, known).items()}
    for rank in range(max(len(isoform.aliases) for isoform in isoforms)):
        if len(matched) < len(names):
            known = _by_alias(isoforms, rank)
            matched = {name: known[listed] for name, listed in match_names(names, known).items()} | matched
    if matched:
        return matched
    if names[0] in {isoform.chromosome for isoform in isoforms}:
        raise GraylingError(f"{fasta} holds {names[0]}, which is a chromosome in {gtf}. {GENOME_ADVICE}")
    raise no_common_identifier(gtf, isoforms[0].name, names[0])


def _by_alias(isoforms: list[Isoform], rank: int) -> dict[str, Isoform]:
    """Without the aliases that several genes have."""
    known: dict[str, Isoform] = {}
    shared = {""}
    for isoform in isoforms:
        for alias in isoform.aliases[rank : rank + 1]:
            if known.setdefault(alias, isoform).gene != isoform.gene:
                shared.add(alias)
    return {alias: isoform for alias, isoform in known.items() if alias not in shared}


def _check_names(transcripts: list[Transcript], path: Path) -> None:
    for transcript in transcripts:
        check_name(transcript.name, path, "the transcript")
        check_name(transcript.gene or "", path, "the gene")


def _place_warnings(annotation: Annotation, named: dict[str, Isoform], repeats: list[Isoform], gtf: Path) -> list[str]:
    listed = {isoform.name for isoform in annotation.isoforms}
    doubts = annotation.doubts | {
        "lie on more than one chromosome or strand, and have the sequence of their first place": list(
            dict.fromkeys(isoform.name for isoform in repeats)
        ),
        "have the identifier of another sequence, and are named by their place too": [
            name for name in named if name not in listed
        ],
    }
    return [f"{len(names):,} transcripts of {gtf} {what} ({some(names)})." for what, names in doubts.items() if names]
