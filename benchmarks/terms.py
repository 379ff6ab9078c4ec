"""What each term of the model buys: the scores with one thing at a time taken away, intervals included.

Reads are placed once, and then fitted, weighed and estimated in each way.
"""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from script import new_parser, run, show
from sets.folder import reads_of

from grayling.align import evidence_from
from grayling.align.aligner import CpuAligner
from grayling.clock import Clock
from grayling.data.abundance import Abundance
from grayling.data.arrays import Floats
from grayling.data.index import Index
from grayling.estimate import estimate
from grayling.evaluation.compare.intervals import judge_limits
from grayling.evaluation.compare.truth import has_column, read_known
from grayling.evaluation.paper.scores import accuracy
from grayling.evaluation.paper.trials import spike_ins
from grayling.io.spool import Spool
from grayling.model.terms import Term
from grayling.model.terms.coverage import Coverage
from grayling.model.terms.coverage_effects import PARTS
from grayling.model.terms.overhang import Overhang
from grayling.options import AlignOptions, EstimateOptions
from grayling.place.driver import no_progress
from grayling.place.rules import RULES, GenomeUse
from grayling.place.survey import Survey
from grayling.reads import Lane
from grayling.reference.indexing import make_index
from grayling.reference.read import read_reference
from grayling.store.index import open_index

Choice = Callable[[list[Term]], list[Term]]


def without(kind: type[Term]) -> Choice:
    return lambda terms: [term for term in terms if not isinstance(term, kind)]


def without_part(part: str) -> Choice:
    rest = [each for each in PARTS if each != part]
    return lambda terms: [replace(term, parts=rest) if isinstance(term, Coverage) else term for term in terms]


CHOICES: dict[str, Choice] = {
    "full": list,
    **{f"without {part}": without_part(part) for part in PARTS},
    "without coverage": without(Coverage),
    "without overhangs": without(Overhang),
}
PLACINGS = {
    "without gaps, clips and lone mates": (AlignOptions(), replace(RULES["full"], whole_reads=True)),
    "genome as decoy alone": (AlignOptions(), replace(RULES["full"], genome_use=GenomeUse.DECOY)),
    "rsem": (AlignOptions(evidence="rsem"), RULES["rsem"]),
    "pseudo": (AlignOptions(evidence="pseudo"), RULES["pseudo"]),
}


def variants(index: Index, lane: Lane, threads: int, only: str | None = None) -> Iterator[tuple[str, Abundance]]:
    """`only` is one of CHOICES."""
    choices = {only: CHOICES[only]} if only else CHOICES
    aligner = CpuAligner(threads)
    for placing, (options, rules) in ({"": (AlignOptions(), RULES["full"])} | ({} if only else PLACINGS)).items():
        with Spool() as spool:
            survey = Survey(spool, index.tables)
            traits = aligner.place(index.tables, [lane], rules, survey, no_progress)
            for name, choose in ({placing: CHOICES["full"]} if placing else choices).items():
                evidence = evidence_from(index, survey, traits, options, threads, aligner, Clock(), choose=choose)
                yield name, estimate(evidence, EstimateOptions(), threads)
                if name == "full":
                    yield "without presence, as em", estimate(evidence, EstimateOptions(estimator="em"), threads)


def judge_set(folder: Path, threads: int) -> None:
    index = open_index(folder / "runs/grayling")
    count = index.tables.transcript_count
    truth = folder / "truth.tsv"
    kinds = "truth", "expected" if has_column(truth, "expected") else "truth"
    true, expected = (read_known(truth, kind, index.names[:count]) for kind in kinds)
    first, second = reads_of(folder)
    for name, found in variants(index, Lane(first, second), threads):
        assert found.intervals
        limits = judge_limits(found.intervals.low, found.intervals.high, found.counts[:count], expected)
        scores = accuracy(found.counts[:count], true, found.targets.gene_numbers[1][:count].astype(np.intp))
        show(folder.name, name, **scores, interval_score=limits["score"])


def judge_spike_ins(folder: Path, threads: int) -> None:
    tpm: dict[str, dict[str, Floats]] = defaultdict(dict)
    with tempfile.TemporaryDirectory() as scratch:
        annotation = spike_ins.write_annotation(folder, "right", Path(scratch, "right.gtf"))
        index = make_index(read_reference([], genome=folder / "genome.fa", gtf=annotation))
        names = index.names[: index.tables.transcript_count]
        for bam in sorted(folder.glob("*.bam")):
            first, second = spike_ins.write_reads(bam, Path(scratch))
            for name, found in variants(index, Lane(first, second), threads):
                tpm[name][bam.stem] = found.tpm[: len(names)]
    for name, libraries in tpm.items():
        show("spike-ins", name, **spike_ins.errors(spike_ins.levels(folder, names, libraries)))


def main() -> None:
    parser = new_parser(__doc__, threads=True)
    parser.add_argument("sets", type=Path, nargs="*", help="after side_by_side.py or protocols.py has indexed them")
    parser.add_argument("--spike-ins", type=Path, help="the data folder's sirv")
    arguments = parser.parse_args()
    for folder in arguments.sets:
        judge_set(folder, arguments.threads)
    if arguments.spike_ins:
        judge_spike_ins(arguments.spike_ins, arguments.threads)


if __name__ == "__main__":
    run(main)
