"""Joining transcripts, annotation, genome and spike-ins."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grayling.options import AnyPaths, paths_in, refuse_conflicts
from grayling.reference.annotation import Annotation, Isoform, read_annotation
from grayling.reference.copies import Copies, copied_transcripts, copy_warnings, exon_regions, find_copies, mask
from grayling.reference.genome import cut_transcript, differs_from_genome, gene_spans, place_isoforms, tell_apart
from grayling.reference.matching import match_annotations
from grayling.reference.names import Kind, category, kind_of, some
from grayling.reference.records import Reference, Transcript
from grayling.reference.sequences import SequenceReader, check_count, check_name
from grayling.reference.several import homes_of, labels_of, refuse_clashes, refuse_twice, united
from grayling.reference.tx2gene import read_tx2gene


@dataclass
class _Parts:
    """A reference in the making."""

    reader: SequenceReader
    transcripts: list[Transcript]  # without the spike-ins
    spike_names: set[str]
    kinds: dict[str, Kind] = field(default_factory=dict)  # of the sequences that a genome or an annotation has
    chromosomes: dict[str, bytes] = field(default_factory=dict)
    genomes: dict[str, Path] = field(default_factory=dict)  # the file of each of those
    matched: dict[str, Isoform] = field(default_factory=dict)  # the annotation's isoform for each transcript
    loci: dict[str, Isoform] = field(default_factory=dict)  # those of the annotation that are on the genome
    placed: dict[str, Isoform] = field(default_factory=dict)  # those whose exons give a transcript's sequence
    repeats: list[Isoform] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_reference(
    transcripts: AnyPaths = (),
    genome: AnyPaths = None,
    gtf: AnyPaths = None,
    tx2gene: AnyPaths = None,
    spike_ins: AnyPaths = None,
) -> Reference:
    """Transcripts come from FASTA files, or else from `genome` and `gtf`; spike-ins follow them.

    Genes come from `gtf` or `tx2gene`, or without either from GENCODE or Ensembl headers.
    """
    fastas, genomes, gtfs, tables, spike_files = map(paths_in, (transcripts, genome, gtf, tx2gene, spike_ins))
    refuse_conflicts({"transcripts": fastas, "genome": genomes, "gtf": gtfs, "tx2gene": tables})
    refuse_twice([*genomes, *gtfs, *tables])

    reader = SequenceReader([*fastas, *genomes, *spike_files])
    found = [transcript for path in fastas for transcript in reader.transcripts(path)]
    spikes = [spike for path in spike_files for spike in reader.transcripts(path)]
    parts, names = _Parts(reader, found, {spike.name for spike in spikes}), [each.name for each in found]

    # Small files are checked against each other before the genome is read, which takes longest.
    annotations = {path: read_annotation(path) for path in gtfs}
    refuse_clashes(annotations, len(genomes) > 1)
    annotated = {isoform.chromosome for each in annotations.values() for isoform in each.isoforms}
    parts.kinds = {name: kind_of(name) for name in annotated}
    matches = match_annotations(names, annotations, parts.kinds, fastas[0], bool(genomes)) if found else {}
    parts.matched = united(matches.values())
    genes = {path: {name: isoform.gene for name, isoform in each.items()} for path, each in matches.items()}
    genes |= {path: read_tx2gene(path, names) for path in tables}
    origins = homes_of(genes, "transcript")
    if genes:
        _give_genes(parts, genes)

    _read_genomes(parts, genomes)
    for path, annotation in annotations.items() if genomes else ():
        _place(parts, path, annotation, matches.get(path))
    sources = genomes if genomes and gtfs else [*genes]
    if sources == genomes:
        homes = {name: parts.genomes.get(isoform.chromosome) for name, isoform in parts.matched.items()}
        origins = {name: path for name, path in homes.items() if path}
    origins = origins if len(sources) > 1 else {}

    symbols = united([reader.symbols, *(each.symbols for each in annotations.values())])
    biotypes = united([reader.biotypes, *(each.biotypes for each in annotations.values())])
    copies = _set_copies_aside(parts, origins, symbols, annotated)

    found, chromosomes = parts.transcripts, parts.chromosomes
    placed = {name: each for name, each in parts.placed.items() if each.chromosome in chromosomes}
    present = {each.gene for each in found if each.name not in copies}
    spans = gene_spans([each for each in parts.loci.values() if each.chromosome in chromosomes], present)
    if gtfs:
        check_count(len(found) + len(spikes) + len(spans), gtfs[-1])
    if any(present):
        spikes = [spike._replace(gene=spike.gene or spike.name) for spike in spikes]
    kept = {transcript.gene for transcript in found + spikes}
    symbols, biotypes = ({gene: each[gene] for gene in each if gene in kept} for each in (symbols, biotypes))
    left_out = dict(sum((Counter(each.left_out) for each in annotations.values()), Counter[str]()).most_common())
    labels = labels_of(sources)
    by_gene: dict[str | None, str] = {
        each.gene: labels[origins[each.name]] for each in found if each.gene and each.name in origins
    }
    return Reference(
        found + spikes, chromosomes, spans, parts.warnings, placed, copies, symbols, biotypes, left_out, by_gene
    )


def _give_genes(parts: _Parts, by_table: Mapping[Path, dict[str, str]]) -> None:
    for gene, table in homes_of({path: each.values() for path, each in by_table.items()}, "gene").items():
        check_name(gene, table, "the gene")
    genes, annotated = united(by_table.values()), []
    for name, _, kind, sequence in parts.transcripts:
        stated = category(isoform.chromosome, isoform.biotype) if (isoform := parts.matched.get(name)) else None
        annotated.append(Transcript(name, genes.get(name), stated or kind, sequence))
    parts.transcripts = annotated
    if missing := [each.name for each in annotated if each.name not in genes]:
        parts.warnings.append(
            f"{len(missing):,} of {len(annotated):,} transcripts are not in {' or '.join(map(str, by_table))} "
            f"({some(missing)}). They keep their reads, but have no gene."
        )


def _read_genomes(parts: _Parts, genomes: Sequence[Path]) -> None:
    names: dict[Path, list[str]] = {}
    for path in genomes:
        chromosomes, kinds = parts.reader.chromosomes(path)
        # A spike-in that the genome has too would compete with itself.
        names[path] = [name for name in chromosomes if name not in parts.spike_names]
        parts.genomes = homes_of(names, "sequence")
        parts.chromosomes |= {name: chromosomes[name] for name in names[path]}
        parts.kinds |= kinds


def _place(parts: _Parts, gtf: Path, annotation: Annotation, matched: dict[str, Isoform] | None) -> None:
    """Lay one annotation on the genomes that have its sequences. Without `matched`, cut its transcripts from them."""
    isoforms = [isoform for isoform in annotation.isoforms if isoform.chromosome not in parts.spike_names]
    homes = {parts.genomes.get(isoform.chromosome) for isoform in isoforms} - {None} or set(parts.genomes.values())
    chromosomes = {name: parts.chromosomes[name] for name, path in parts.genomes.items() if path in homes}
    genome = " with ".join(sorted(map(str, homes))) or "the genome"
    isoforms, unplaced = place_isoforms(isoforms, chromosomes, gtf, genome, annotation.circular)
    loci, repeats = tell_apart(isoforms, chromosomes, parts.kinds)
    if matched:
        parts.warnings += [f"{warning} Their unspliced RNA is left out." for warning in unplaced]
        placed = {name: loci[each.name] for name, each in matched.items() if each.name in loci}
        parts.matched |= placed
        if differs_from_genome(parts.transcripts, placed, chromosomes):
            placed = {}
            parts.warnings.append(
                f"Most transcripts do not have the sequence that {genome} has at their exons in {gtf}, so "
                "unspliced RNA will be misjudged. Are the files of different assemblies?"
            )
    else:
        parts.reader.admit(loci.values(), gtf)
        parts.transcripts += [cut_transcript(each, chromosomes) for each in loci.values()]
        parts.matched |= (placed := loci)
        parts.warnings += [f"{warning} They are left out." for warning in unplaced]
        parts.warnings += _place_warnings(annotation, loci, repeats, gtf)
    parts.loci |= loci
    parts.placed |= placed
    parts.repeats += repeats


def _set_copies_aside(
    parts: _Parts, origins: Mapping[str, Path], symbols: Mapping[str, str], annotated: Collection[str]
) -> set[str]:
    """Returns the transcripts that only repeat others. `origins` keeps one species' gene from being another's copy."""
    copies, kinds = Copies(), parts.kinds
    for origin in dict.fromkeys([None, *origins.values()]):
        transcripts = [each for each in parts.transcripts if origins.get(each.name) == origin]
        isoforms = {name: each for name, each in parts.matched.items() if origins.get(name) == origin}
        own = {name: each for name, each in parts.chromosomes.items() if not origins or parts.genomes[name] == origin}
        its = find_copies(copied_transcripts(transcripts, isoforms, symbols, kinds), isoforms, annotated, own, kinds)
        copies = Copies(
            copies.transcripts | its.transcripts, copies.regions + its.regions, copies.doubtful | its.doubtful
        )
    del own  # or it would keep each chromosome beside its masked copy
    alternates = [name for name in parts.chromosomes if kinds[name] == Kind.ALTERNATE]
    unresolved = [name for name in parts.reader.on_alternates if name not in parts.matched]
    parts.warnings += copy_warnings(copies, alternates, unresolved)
    for name in alternates:
        del parts.chromosomes[name]
    mask(parts.chromosomes, copies.regions + exon_regions(parts.repeats))
    return copies.transcripts


def _place_warnings(annotation: Annotation, loci: dict[str, Isoform], repeats: list[Isoform], gtf: Path) -> list[str]:
    listed = {isoform.name for isoform in annotation.isoforms}
    repeated = list(dict.fromkeys(isoform.name for isoform in repeats))
    renamed = [name for name in loci if name not in listed]
    doubts = annotation.doubts | {
        "lie on more than one chromosome or strand, and have the sequence of their first place": repeated,
        "have the identifier of another sequence, and are named by their place too": renamed,
    }
    return [f"{len(names):,} transcripts of {gtf} {what} ({some(names)})." for what, names in doubts.items() if names]
