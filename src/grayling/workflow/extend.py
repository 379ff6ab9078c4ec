"""New FASTQ files, added to a sample sheet that its user has edited."""

import csv
import io
from pathlib import Path

from grayling.errors import GraylingError
from grayling.io.table import read_table
from grayling.io.text import read_lines
from grayling.study.sample_sheet import composed, typed_path
from grayling.workflow.discover import Found, Run


def extended(sheet: Path, found: Found, start: Path) -> tuple[str, Found]:
    """The sheet's text with a row for each new run, and what those are. Relative paths begin at `start`.

    A new lane gets the cells of its sample's row, under whatever name the sheet has for that.
    """
    table = read_table(sheet, ["sample", "fastq_1"], ["fastq_2", "strandedness"])
    rows = {
        (start / typed_path(cells[mate])).resolve(): cells
        for _, cells in table.rows
        for mate in ("fastq_1", "fastq_2")
        if cells.get(mate)
    }
    names = {composed(cells["sample"]).casefold() for _, cells in table.rows}

    def row_of(run: Run) -> dict[str, str] | None:
        return next(filter(None, (rows.get(file.path.resolve()) for file in run.files)), None)

    text, added = io.StringIO(), Found(left_out=list(found.left_out), guesses=found.guesses)
    text.writelines(line.removesuffix("\n") + "\n" for line in read_lines(sheet))
    writer = csv.writer(text, delimiter=table.separator, lineterminator="\n")
    for name, runs in found.samples.items():
        known = {cells["sample"]: cells for cells in filter(None, map(row_of, runs))}
        cells = next(iter(known.values()), {"sample": name, "strandedness": "auto"})
        for run in (run for run in runs if not row_of(run)):
            if len(known) > 1 or (not known and composed(name).casefold() in names):
                added.leave_out(run.files, f"it may or may not be a lane of {cells['sample']}, so add its row yourself")
                continue
            if run.second and "fastq_2" not in table.columns:
                raise GraylingError(f"{run.first.path} is paired, but {sheet} has no column fastq_2. Add one.")
            files = {"fastq_1": str(run.first.path), "fastq_2": str(run.second.path) if run.second else ""}
            writer.writerow([(cells | files).get(column, "") for column in table.header])
            added.samples.setdefault(cells["sample"], []).append(run)
    return text.getvalue(), added
