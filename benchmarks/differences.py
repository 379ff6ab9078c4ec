"""True and false calls on studies of make_set.py, as the paper's figure `differences` counts them."""

import tempfile
from pathlib import Path

from script import new_parser, run, show

from grayling.evaluation.paper.jobs import Trial
from grayling.evaluation.paper.trials.study import score


def main() -> None:
    parser = new_parser(__doc__, threads=True)
    parser.add_argument("studies", type=Path, nargs="+")
    parser.add_argument("--peers", nargs="*", default=["salmon2"], choices=["salmon", "salmon2"])
    arguments = parser.parse_args()
    for folder in arguments.studies:
        trial = Trial(figure="differences", peers=arguments.peers, folder=str(folder))
        with tempfile.TemporaryDirectory() as scratch:
            rows, notes = score(trial, Path(scratch), arguments.threads)
        for row in rows:
            show(folder.name, *(row.pop(key) for key in ("method", "group", "unit")), **row)
        for note in notes:
            print(note)


if __name__ == "__main__":
    run(main)
