import sys

import numpy as np
import pytest

from grayling.io import whole


@pytest.mark.parametrize("largest_copy", [0, 1 << 30], ids=["mapped", "copied"])
def test_releasing_a_part_leaves_the_rest(largest_copy, tmp_path, monkeypatch):
    monkeypatch.setattr(whole, "LARGEST_COPY", largest_copy)
    (path := tmp_path / "file").write_bytes(b"\1" * 1_000_000)
    data = np.frombuffer(whole.read_whole(path), np.uint8)
    for start, end in (70_001, 900_001), (950_000, 950_001):
        whole.release(data[start:end])
    assert data[:70_001].all() and data[900_001:].all()
    if largest_copy and sys.platform == "linux":  # which gives fresh pages in the place of released ones
        assert not data[200_000:800_000].any()
