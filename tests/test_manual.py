import re
import sys

import pytest
import yaml
from workflow_runs import CHECKOUT, require, run

import grayling


def test_the_joined_manual_has_each_page_that_the_readme_names(tmp_path):
    joined = run(sys.executable, CHECKOUT / "docs" / "join.py", cwd=tmp_path).stdout
    pages = re.findall(r"\]\(([\w/-]+\.md)", (CHECKOUT / "README.md").read_text("utf-8"))
    assert pages
    assert [page for page in pages if f"==> {page} <==\n\n{(CHECKOUT / page).read_text('utf-8')}" not in joined] == []


def test_the_citation_is_of_this_version():
    assert yaml.safe_load((CHECKOUT / "CITATION.cff").read_text())["version"] == grayling.__version__


@pytest.mark.slow
def test_the_commands_for_switching_run_as_written(tmp_path):
    require("bowtie2")
    blocks = re.findall(r"```sh\n(.*?)```", (CHECKOUT / "docs" / "switching.md").read_text("utf-8"), re.DOTALL)
    run("bash", "-ec", "".join(blocks), cwd=tmp_path)
    written = {path.parent.name for path in tmp_path.glob("*/quant.sf")}
    assert written == {"quant", "like-kallisto", "like-rsem", "from-bowtie2"}
