"""The rule in conftest.py, on a test suite of its own."""

import shutil
import sys

import pytest
from workflow_runs import CHECKOUT, run

# Each skips with REASON: in a test, in a fixture, by a mark, and while a module is collected.
SKIPS = {
    "call": "def test(): pytest.skip(REASON)",
    "fixture": "@pytest.fixture\ndef thing(): pytest.skip(REASON)\ndef test(thing): pass",
    "mark": "@pytest.mark.skipif(True, reason=REASON)\ndef test(): pass",
    "module": "pytest.skip(REASON, allow_module_level=True)",
    "import": "pytest.importorskip('no_such_package', reason=REASON)",
}


@pytest.mark.parametrize(
    ("ci", "reason", "status", "summary"),
    [
        ("true", "salmon is not installed", 1, "1 failed, 1 passed, 4 errors in"),
        ("true", "the GPU's compiler is not installed", 1, "1 failed, 1 passed, 4 errors in"),
        ("true", "this machine has no GPU", 0, "1 passed, 5 skipped in"),
        ("true", "the shared data folder is absent", 0, "1 passed, 5 skipped in"),
        ("", "salmon is not installed", 0, "1 passed, 5 skipped in"),
    ],
)
def test_under_ci_a_skip_needs_an_excuse(tmp_path, ci, reason, status, summary):
    shutil.copy(CHECKOUT / "tests" / "conftest.py", tmp_path)
    for name, code in {**SKIPS, "pass": "def test(): pass"}.items():
        (tmp_path / f"test_{name}.py").write_text(f"import pytest\nREASON = {reason!r}\n{code}\n")
    command = [sys.executable, "-m", "pytest", "-q", "--continue-on-collection-errors"]
    result = run(*command, cwd=tmp_path, check=False, env={"CI": ci})
    assert result.returncode == status, result.stdout
    assert result.stdout.splitlines()[-1].startswith(summary)
    assert (f"CI=true forbids this skip: {reason}" in result.stdout) == bool(status)
