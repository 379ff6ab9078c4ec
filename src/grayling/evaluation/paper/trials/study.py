"""True and false calls on a study with known differences, at a false discovery rate of 5%.

`grayling differences` estimates the samples together. The other methods estimate each alone with 30 draws, whose spread
divides the transcripts' counts as edgeR advises, and then get the same tests.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from grayling.data.arrays import Floats
from grayling.data.differences import Differences, Joint
from grayling.errors import GraylingError
from grayling.evaluation.paper import tools
from grayling.evaluation.paper.jobs import Trial, installed, notes_on
from grayling.evaluation.paper.tables import Row
from grayling.evaluation.paper.trials.simulated import write_study
from grayling.io.table import read_table
from grayling.joint_study import find_differences
from grayling.pipeline import Run
from grayling.study.contrast import Contrast
from grayling.study.design import read_designs
from grayling.study.tester import tester
from grayling.workflow.config import ReferenceFiles

TOGETHER = "Grayling, together"
_CONTRASTS = ["group:treated:control", "group:batch:control"]
_ALONE = tools.Method("Grayling, each alone", "grayling", ("--gibbs=30", "--keep-evidence", "--device=cpu"))
_SALMON = "--gcBias", "--posBias", "--numGibbsSamples", "30"


def score(trial: Trial, scratch: Path, threads: int) -> tuple[list[Row], list[str]]:
    """`tilt` is the slope of genes' log error of TPM on their log length, in the sample where it is steepest."""
    try:
        tester()
    except GraylingError as error:
        return [], [str(error)]
    folder = Path(trial.folder) if trial.folder else write_study(scratch / "study", trial.fragments)
    files = {"transcripts": "transcripts.fa", "genome": "genome.fa", "gtf": "annotation.gtf"}
    reference = ReferenceFiles.model_validate({key: str(folder / name) for key, name in files.items()})
    bench, truth, sheet = tools.Bench(scratch, reference, threads), Truth(folder), folder / "samples.tsv"
    samples = [cells["sample"] for _, cells in read_table(sheet, ["sample"]).rows]
    rows: list[Row] = []
    for method in _ALONE, *(tools.PEERS[peer]._replace(options=_SALMON) for peer in installed(trial.peers)):
        bench.index(method.tool)
        folders = {name: scratch / f"{method.tool}-samples" / name for name in samples}
        for name, kept in folders.items():
            bench.quant(method, [folder / name / f"reads_{mate}.fq.gz" for mate in (1, 2)])
            kept.parent.mkdir(exist_ok=True)
            bench.table(method).parent.rename(kept)
        if method is _ALONE:
            found = find_differences(list(folders.values()), sheet, _CONTRASTS, [], scratch / "together", Run(threads))
            rows += [{"method": TOGETHER, **row, "tilt": None} for each in found.values() for row in truth.calls(each)]
        joint, bases = _alone(folders, truth)
        for design in read_designs(sheet, _CONTRASTS, [])[1]:
            calls = truth.calls(Contrast(joint, design).differences([]))
            rows += [{"method": method.name, **row, "tilt": truth.tilt(joint, bases)} for row in calls]
    return rows, notes_on(trial.peers)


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

    def calls(self, found: Differences) -> Iterator[Row]:
        for unit in found.tables:
            called, changed = set(found.called(unit)[0].to_pylist()), self.changed[unit]
            counts = {"true": len(called & changed), "false": len(called - changed), "changed": len(changed)}
            yield {"group": found.account.level, "unit": unit, **counts}

    def tilt(self, joint: Joint, bases: Floats) -> float:
        slopes = []
        for name, counts, lengths in zip(joint.samples, joint.counts.T, joint.lengths.T, strict=True):
            levels = self.control if name.startswith("control") else self.treated
            sums = np.array([np.bincount(self.genes, each) for each in (counts / lengths, levels, levels * bases)])
            found, true, sizes = sums[:, (np.bincount(self.genes, counts) >= 100) & (sums[1] > 0)]
            slopes.append(float(np.polyfit(np.log(sizes / true), np.log(found / true), 1)[0]))
        return max(slopes, key=abs)


def _alone(folders: Mapping[str, Path], truth: Truth) -> tuple[Joint, Floats]:
    """With the transcripts' lengths in bases."""
    import edgepython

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
