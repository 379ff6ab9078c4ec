"""True and false calls on a study of make_set.py, at a false discovery rate of 5%.

`together` is `grayling differences`. The others estimate each sample alone with 30 draws, whose spread divides the
transcripts' counts as edgeR advises, and then get the same tests. `tilt` is the slope of genes' log error of TPM on
their log length, in the sample where it is steepest.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

import edgepython
import numpy as np
from script import new_parser, run, show
from sets.folder import bench_of, reads_of
from sets.groups import samples
from side_by_side import index_once

from grayling.data.arrays import Floats
from grayling.data.differences import Differences, Joint
from grayling.evaluation.paper import tools
from grayling.io.table import read_table
from grayling.joint_study import find_differences
from grayling.pipeline import Run
from grayling.study.contrast import Contrast
from grayling.study.design import read_designs

CONTRASTS = ["group:treated:control", "group:batch:control"]
METHODS = {
    "grayling": tools.FULL._replace(options=("--gibbs=30", "--keep-evidence", "--device=cpu")),
    "salmon2": tools.PEERS["salmon2"]._replace(options=("--gcBias", "--posBias", "--numGibbsSamples", "30")),
}


class Truth:
    def __init__(self, folder: Path) -> None:
        rows = [cells for _, cells in read_table(folder / "truth.tsv", ["transcript", "gene"]).rows]
        self.names = [row["transcript"] for row in rows]
        self.gene_ids, self.genes = np.unique([row["gene"] for row in rows], return_inverse=True)
        self.control, self.treated = (np.array([float(row[key]) for row in rows]) for key in ("control", "treated"))
        differs = self.control != self.treated
        levels = ~np.isclose(np.bincount(self.genes, self.control), np.bincount(self.genes, self.treated), atol=0)
        self.changed = {
            "genes": set(self.gene_ids[levels]),
            "transcripts": set(np.array(self.names)[differs]),
            "usage": set(self.gene_ids[(np.bincount(self.genes, differs) > 0) & ~levels]),
        }

    def calls(self, found: Differences) -> Iterator[tuple[str, int]]:
        for unit in found.tables:
            called = set(found.called(unit)[0].to_pylist())
            yield f"{unit}_true", len(called & self.changed[unit])
            yield f"{unit}_false", len(called - self.changed[unit])

    def tilt(self, joint: Joint, bases: Floats) -> float:
        slopes = []
        for name, counts, lengths in zip(joint.samples, joint.counts.T, joint.lengths.T, strict=True):
            levels = self.control if name.startswith("control") else self.treated
            sums = np.array([np.bincount(self.genes, each) for each in (counts / lengths, levels, levels * bases)])
            found, true, sizes = sums[:, (np.bincount(self.genes, counts) >= 100) & (sums[1] > 0)]
            slopes.append(float(np.polyfit(np.log(sizes / true), np.log(found / true), 1)[0]))
        return max(slopes, key=abs)


def alone(folders: Mapping[str, Path], truth: Truth) -> tuple[Joint, Floats]:
    """With the transcripts' lengths in bases."""
    tables = [
        {cells["Name"]: cells for _, cells in read_table(each / "quant.sf", ["Name"]).rows} for each in folders.values()
    ]
    counts, lengths, bases = (
        np.array([[float(table[name][column]) for table in tables] for name in truth.names])
        for column in ("NumReads", "EffectiveLength", "Length")
    )
    drawn = edgepython.catch_salmon(sample_dirs=list(map(str, folders.values())), verbose=False)["genes"]
    ambiguity = dict(zip(tables[0], drawn["Overdispersion"], strict=True))
    genes, spread = truth.gene_ids.tolist(), np.array([ambiguity[name] for name in truth.names])
    joint = Joint(list(folders), truth.names, genes, genes, truth.genes.astype(np.int32), counts, lengths, spread, 0)
    return joint, bases[:, 0]


def main() -> None:
    parser = new_parser(__doc__, threads=True)
    parser.add_argument("studies", type=Path, nargs="+")
    parser.add_argument("--peers", nargs="*", default=["salmon2"], choices=["salmon2"])
    arguments = parser.parse_args()
    for folder in arguments.studies:
        bench, truth, sheet = bench_of(folder, arguments.threads), Truth(folder), folder / "samples.tsv"
        for tool in "grayling", *arguments.peers:
            index_once(bench, tool)
            methods = {name: METHODS[tool]._replace(name=f"{tool}/{name}") for name, _ in samples()}
            for name, method in methods.items():
                bench.quant(method, reads_of(folder / name))
            folders = {name: bench.table(method).parent for name, method in methods.items()}
            joint, bases = alone(folders, truth)
            show(folder.name, tool, tilt=truth.tilt(joint, bases))
            for design in read_designs(sheet, CONTRASTS, [])[1]:
                show(folder.name, tool, design.level, **dict(truth.calls(Contrast(joint, design).differences([]))))
            if tool == "grayling":
                together(folder, folders, truth, arguments.threads)


def together(folder: Path, folders: Mapping[str, Path], truth: Truth, threads: int) -> None:
    named = folder / "runs/named"
    named.mkdir(exist_ok=True)
    for name, target in folders.items():
        (named / name).unlink(missing_ok=True)
        (named / name).symlink_to(target.absolute())
    output, sheet = folder / "runs/differences", folder / "samples.tsv"
    for found in find_differences(
        [named / name for name in folders], sheet, CONTRASTS, [], output, Run(threads)
    ).values():
        show(folder.name, "together", found.account.level, **dict(truth.calls(found)))


if __name__ == "__main__":
    run(main)
