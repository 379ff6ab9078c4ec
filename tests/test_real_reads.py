import pytest
from real_reads import agreement
from workflow_runs import require


@pytest.mark.slow
def test_real_reads_agree_with_salmon(shared_data, tmp_path):
    require("salmon")
    samples = list(agreement(shared_data, tmp_path))
    assert len(samples) == 6
    for sample, figures in samples:
        assert figures["assigned_over_salmon"] >= 0.97, sample
        assert figures["with_pairs_only"] >= 0.93 and figures["with_salmon"] >= 0.9, sample
