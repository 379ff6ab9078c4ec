import sys

import pytest
from workflow_runs import CHECKOUT, run


@pytest.fixture
def script(tmp_path):
    """Runs a script of benchmarks/ in `tmp_path`."""

    def run_script(name, *words, check=True):
        return run(sys.executable, CHECKOUT / "benchmarks" / name, *words, cwd=tmp_path, check=check)

    return run_script
