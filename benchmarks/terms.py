"""What each term of the model buys: a set's scores with one thing at a time taken away."""

import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray
from score import score
from script import new_parser, run, show
from sets.folder import reads_of

from grayling._align import GC
from grayling.align import align_reads
from grayling.estimate import estimate
from grayling.model import classes, fit
from grayling.model import tables as model
from grayling.model.terms import bias
from grayling.options import AlignOptions, EstimateOptions
from grayling.place.rules import RULES, GenomeUse
from grayling.reads import Lane
from grayling.store.index import open_index
from grayling.store.quant_folder import write_quant_folder

Patches = list[AbstractContextManager[Any]]
Table = NDArray[Any]


def with_rules(**changes: Any) -> Patches:
    return [patch.dict(RULES, full=replace(RULES["full"], **changes))]


def without_bias(terms: slice) -> Patches:
    def refit(*arguments: Any) -> Table:
        learned = bias.refit_bias(*arguments)
        learned[terms] = 0
        return learned

    return [patch.object(fit, "refit_bias", refit)]


def with_tables(**changes: Callable[[Table], Table]) -> Patches:
    """Replace tables of the model, each by a function of itself."""
    tabulate = fit._Terms.tabulate

    def changed(self: fit._Terms, wanted: Table) -> tuple[Any, Table]:
        tables, lengths = tabulate(self, wanted)
        new: dict[str, Any] = {name: change(getattr(tables, name)) for name, change in changes.items()}
        return replace(tables, **new), lengths

    return [patch.object(fit._Terms, "tabulate", changed)]


def one_quality(terms: Table) -> Table:
    terms = terms.copy()
    terms[0] = np.tile(terms[0, 30 * 16 : 31 * 16], 64)
    return terms


def with_losses(*steps: Table) -> Patches:
    return [patch.object(module, "LOSSES", np.concatenate(steps)) for module in (model, classes)]


VARIANTS: dict[str, Patches] = {
    "full": [],
    "no qualities (all Q30)": with_tables(edit_terms=one_quality),
    "no fragment lengths": with_tables(length_terms=np.zeros_like, target_terms=np.zeros_like),
    "no gaps, clips or lone mates": with_rules(whole_reads=True),
    "no positional bias": without_bias(slice(0, GC)),
    "no GC or sequence bias": without_bias(slice(GC, None)),
    "genome as decoy alone": with_rules(genome_use=GenomeUse.DECOY),
    "coarser rounding": with_losses(np.arange(0, 2, 1 / 4), model.LOSSES[model.LOSSES >= 2]),
    "finest rounding": with_losses(np.arange(0, 4, 1 / 32), np.arange(4, 28, 1 / 4)),
    "rsem": [],
    "pseudo": [],
}


def main() -> None:
    parser = new_parser(__doc__, threads=True)
    parser.add_argument("sets", type=Path, nargs="+", help="after side_by_side.py or protocols.py has indexed them")
    parser.add_argument("--only", nargs="+", default=list(VARIANTS), choices=list(VARIANTS))
    arguments = parser.parse_args()
    for folder in arguments.sets:
        index, (first, second) = open_index(folder / "runs/grayling"), reads_of(folder)
        for name in arguments.only:
            with ExitStack() as stack:
                for change in VARIANTS[name]:
                    stack.enter_context(change)
                options = AlignOptions(evidence=name if name in RULES else "full")
                evidence = align_reads(index, [Lane(first, second)], options, arguments.threads)
                output = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                write_quant_folder(output, estimate(evidence, EstimateOptions(), arguments.threads))
                show(
                    folder.name, name, classes=len(evidence.classes), **score(folder / "truth.tsv", output / "quant.sf")
                )


if __name__ == "__main__":
    run(main)
