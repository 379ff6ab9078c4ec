"""A study's results, held against the files that are there now."""

from contextlib import suppress
from pathlib import Path

from grayling.errors import GraylingError
from grayling.store.index_header import fingerprint_of, read_header
from grayling.store.inputs import described, read_inputs
from grayling.workflow.archived import missing_reads
from grayling.workflow.freshness import review
from grayling.workflow.study import Study


def review_study(study: Study, results: Path) -> None:
    """Date the markers of the index and of each alignment. An archived sample of another reference is an error."""
    reference, fingerprint = study.config.reference, study.contents.fingerprint
    index = Path(reference.index or results / "index")
    is_replaced = not reference.index and review(index, reference.files)
    if not reference.index and not is_replaced:
        with suppress(GraylingError):  # it is not built yet, or is for `align` to refuse
            fingerprint = fingerprint_of(read_header(index))
    archived = set(study.archived)
    for name, sample in study.samples.items():
        if name not in archived:
            review(results / "align" / name, sample.files, fingerprint)

    records = {name: (read_inputs(results / "align" / name) or {}).get("index") for name in study.archived}
    doubtful = {name: each for name, each in records.items() if each and each["fingerprint"] != fingerprint}
    if not doubtful or not (fingerprint or is_replaced):
        return
    # Another release may build another index of the same files.
    built = read_inputs(index) or {}
    files = built["files"] if built.get("fingerprint") == fingerprint else []
    sources = [file["sha256"] for file in (map(described, map(Path, reference.files)) if is_replaced else files)]
    for name, record in doubtful.items():
        if not sources or [file["sha256"] for file in record["files"] or ()] != sources:
            raise GraylingError(
                f"{name} must be aligned again, since the reference was replaced; but "
                f"{next(missing_reads(study.samples[name]))}. Restore the reads, or the reference."
            )
