import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# A shell starts background jobs with Ctrl-C ignored, and their children inherit that. Some tests send it.
signal.signal(signal.SIGINT, signal.default_int_handler)

# What no installation can mend. A skip must give one of these reasons, word for word, to stand under CI=true.
EXCUSES = {"the shared data folder is absent", "this machine has no GPU", "this machine has a GPU"}


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    """Under CI=true, a test that skips without an excuse fails."""
    report = yield
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        path, line, message = report.longrepr
        if (reason := message.removeprefix("Skipped: ")) not in EXCUSES:
            report.outcome, report.longrepr = "failed", f"{path}:{line}: CI=true forbids this skip: {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    """So does a whole module."""
    return (yield from pytest_runtest_makereport())


def pytest_make_parametrize_id(val, argname):
    """Bytes may hold gzip's time stamp, and every process must give a test the same name."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def shared_data():
    """Public data that is kept outside the project, beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the shared data folder is absent")
    return folder
