"""A program written against any release keeps working, so no public name may go."""

import runpy
from pathlib import Path

SCRIPT = runpy.run_path(str(Path(__file__).with_name("surface.py")))


def test_every_promised_name_is_kept_and_none_is_added_by_accident():
    promised, now = set(SCRIPT["PROMISED"].read_text().splitlines()), SCRIPT["surface"]()
    assert sorted(promised - now) == [], "these are promises: bring them back, if only as aliases"
    assert sorted(now - promised) == [], "to promise these too, run python tests/stored/surface.py"
