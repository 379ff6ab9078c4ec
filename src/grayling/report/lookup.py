"""Looking up a gene: the counts that the page embeds, and the plots that lookup.js fills with them."""

import base64
import json
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from grayling.qc.samples import Names, Summary
from grayling.qc.verdict import Study
from grayling.report.plot import Plot, Series
from grayling.report.plots import telling_columns
from grayling.report.style import BLUE
from grayling.study.sample_sheet import natural

MOST_BYTES = 3_000_000  # in the page
_LEAST_BYTES_A_COUNT = 0.5
_MOST_GROUPINGS = 12
_GOLDEN = 0.618  # its multiples spread a group's points evenly, however many there are


class Lookup(NamedTuple):
    data: dict[str, Any]  # for JSON
    plots: dict[str, Plot]  # by the sheet's column that groups the samples; the last, for none, is ""


def lookup(study: Study) -> Lookup | None:
    """None if the counts are too many."""
    samples = study.usable
    if not samples or not (names := samples[0].read_names()) or not (packed := _packed(samples, names)):
        return None
    own, doubtful = [each.name for each in samples], set(study.named("check"))
    groupings = {
        column: [each.columns.get(column) or "none" for each in samples]
        for column in telling_columns(samples)[:_MOST_GROUPINGS]
    } | {"": own}
    data = {
        "samples": own,
        "statuses": ["check" if name in doubtful else "fine" for name in own],
        "totals": [float(each.counts.sum()) for each in samples],
        "groupings": [{"column": column, "groups": groups} for column, groups in groupings.items()],
    }
    return Lookup(packed | data, {column: _blank(own, column, groups) for column, groups in groupings.items()})


def _packed(samples: Sequence[Summary], names: Names) -> dict[str, Any] | None:
    """`counts` holds the first bytes of all, by sample, then the second bytes, and so on."""
    if _LEAST_BYTES_A_COUNT * sum(np.count_nonzero(sample.counts >= 0.5) for sample in samples) > MOST_BYTES:
        return None
    counts = np.stack([sample.counts.round().astype("<u4") for sample in samples])
    parts = {"names": json.dumps(names).encode(), "counts": counts.reshape(-1, 1).view(np.uint8).T.tobytes()}
    packed = {key: base64.b64encode(zlib.compress(part)).decode() for key, part in parts.items()}
    return packed if sum(map(len, packed.values())) <= MOST_BYTES else None


def _blank(samples: list[str], column: str, groups: list[str]) -> Plot:
    """Its axis goes up to a million, which leaves room for the numbers of any gene."""
    places = {group: place for place, group in enumerate(sorted(dict.fromkeys(groups), key=natural))}
    spread = 0.6 * (np.arange(len(samples)) * _GOLDEN % 1 - 0.5) * bool(column)
    series = Series("", BLUE, spread + [places[group] for group in groups], np.zeros(len(samples)), samples)
    title = f"By {column or 'sample'}"
    return Plot(title, "", "points", [series], "counts per million", column, list(places), span=(0, 1e6))
