"""Joining transcripts, annotation, genome and spike-ins."""

from collections.abc import Sequence
from pathlib import Path

from grayling.errors import GraylingError
from grayling.formats.annotation import Annotation, Isoform, read_annotation
from grayling.reference.copies import copied_transcripts, copy_warnings, exon_regions, find_copies, mask
from grayling.reference.genome import cut_transcript, differs_from_genome, gene_spans, place_isoforms, tell_apart
from grayling.reference.matching import match_isoforms
from grayling.reference.names import Kind, category, kind_of, some
from grayling.reference.records import Reference, Transcript
from grayling.reference.sequences import SequenceReader, check_count, check_name
from grayling.reference.tx2gene import read_tx2gene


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
    names, spike_names = [each.name for each in found], {spike.name for spike in spikes}
    warnings: list[str] = []

    # Small files are checked against each other before the genome is read, which takes longest.
    annotation = read_annotation(gtf) if gtf else Annotation()
    annotated = {isoform.chromosome for isoform in annotation.isoforms}
    kinds = {name: kind_of(name) for name in annotated}
    matched = match_isoforms(names, annotation.isoforms, kinds, gtf, transcripts[0]) if gtf and found else {}
    if found and (table := gtf or tx2gene):
        genes = read_tx2gene(tx2gene, names) if tx2gene else {name: isoform.gene for name, isoform in matched.items()}
        found, warnings = _with_genes(found, genes, matched, table)

    # A spike-in that the genome has too would compete with itself.
    chromosomes, stated_kinds = reader.chromosomes(genome) if genome else ({}, {})
    chromosomes = {name: sequence for name, sequence in chromosomes.items() if name not in spike_names}
    kinds |= stated_kinds
    loci: dict[str, Isoform] = {}  # those of the annotation that are on the genome
    placed: dict[str, Isoform] = {}  # those whose exons give a transcript's sequence, by its name
    repeats: list[Isoform] = []
    if genome and gtf:
        isoforms = [isoform for isoform in annotation.isoforms if isoform.chromosome not in spike_names]
        isoforms, unplaced = place_isoforms(isoforms, chromosomes, gtf, genome, annotation.circular)
        loci, repeats = tell_apart(isoforms, chromosomes, kinds)
        if found:
            warnings += [f"{warning} Their unspliced RNA is left out." for warning in unplaced]
            placed = {name: loci[each.name] for name, each in matched.items() if each.name in loci}
            matched |= placed
            if differs_from_genome(found, placed, chromosomes):
                placed = {}
                warnings.append(
                    f"Most transcripts do not have the sequence that {genome} has at their exons in {gtf}, so "
                    "unspliced RNA will be misjudged. Are the files of different assemblies?"
                )
        else:
            reader.admit(loci.values(), gtf)
            found, matched, placed = [cut_transcript(each, chromosomes) for each in loci.values()], loci, loci
            warnings += [f"{warning} They are left out." for warning in unplaced]
            warnings += _place_warnings(annotation, loci, repeats, gtf)

    symbols, biotypes = reader.symbols | annotation.symbols, reader.biotypes | annotation.biotypes
    copies = find_copies(copied_transcripts(found, matched, symbols, kinds), matched, annotated, chromosomes, kinds)
    alternates = [name for name in chromosomes if kinds[name] == Kind.ALTERNATE]
    warnings += copy_warnings(copies, alternates, [name for name in reader.on_alternates if name not in matched])
    for name in alternates:
        del chromosomes[name]
    mask(chromosomes, copies.regions + exon_regions(repeats))

    placed = {name: each for name, each in placed.items() if each.chromosome in chromosomes}
    present = {each.gene for each in found if each.name not in copies.transcripts}
    spans = gene_spans([each for each in loci.values() if each.chromosome in chromosomes], present)
    if gtf:
        check_count(len(found) + len(spikes) + len(spans), gtf)
    if any(present):
        spikes = [spike._replace(gene=spike.gene or spike.name) for spike in spikes]
    kept = {transcript.gene for transcript in found + spikes}
    symbols, biotypes = ({gene: each[gene] for gene in each if gene in kept} for each in (symbols, biotypes))
    return Reference(
        found + spikes, chromosomes, spans, warnings, placed, copies.transcripts, symbols, biotypes, annotation.left_out
    )


def _with_genes(
    transcripts: list[Transcript], genes: dict[str, str], isoforms: dict[str, Isoform], table: Path
) -> tuple[list[Transcript], list[str]]:
    """And a warning, if `table` lacks some."""
    for gene in genes.values():
        check_name(gene, table, "the gene")
    annotated = []
    for name, _, kind, sequence in transcripts:
        stated = category(isoform.chromosome, isoform.biotype) if (isoform := isoforms.get(name)) else None
        annotated.append(Transcript(name, genes.get(name), stated or kind, sequence))
    missing = [each.name for each in transcripts if each.name not in genes]
    warning = (
        f"{len(missing):,} of {len(transcripts):,} transcripts are not in {table} ({some(missing)}). "
        "They keep their reads, but have no gene."
    )
    return annotated, [warning] if missing else []


def _place_warnings(annotation: Annotation, loci: dict[str, Isoform], repeats: list[Isoform], gtf: Path) -> list[str]:
    listed = {isoform.name for isoform in annotation.isoforms}
    repeated = list(dict.fromkeys(isoform.name for isoform in repeats))
    renamed = [name for name in loci if name not in listed]
    doubts = annotation.doubts | {
        "lie on more than one chromosome or strand, and have the sequence of their first place": repeated,
        "have the identifier of another sequence, and are named by their place too": renamed,
    }
    return [f"{len(names):,} transcripts of {gtf} {what} ({some(names)})." for what, names in doubts.items() if names]
