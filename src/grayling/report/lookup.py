"""The counts that the page embeds, for looking up a gene."""

import base64
import json
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from grayling.qc.samples import Summary

MOST_BYTES = 3_000_000  # in the page
_LEAST_BYTES_A_COUNT = 0.5


def embedded(samples: Sequence[Summary], names: Sequence[tuple[str, str]]) -> dict[str, Any] | None:
    """None if they are too many. `counts` holds the first bytes of all, by sample, then the second bytes, and so on."""
    if not samples or not names:
        return None
    if _LEAST_BYTES_A_COUNT * sum(np.count_nonzero(sample.counts >= 0.5) for sample in samples) > MOST_BYTES:
        return None
    counts = np.stack([sample.counts.round().astype("<u4") for sample in samples])
    parts = {"names": json.dumps(names).encode(), "counts": counts.reshape(-1, 1).view(np.uint8).T.tobytes()}
    packed = {key: base64.b64encode(zlib.compress(part)).decode() for key, part in parts.items()}
    if sum(map(len, packed.values())) > MOST_BYTES:
        return None
    return packed | {
        "samples": [each.name for each in samples],
        "totals": [float(each.counts.sum()) for each in samples],
    }
