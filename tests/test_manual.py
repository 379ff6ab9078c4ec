import csv
import re
import sys
from urllib.parse import urlsplit

import describe_commands
import pysam
import pytest
import yaml
from workflow_runs import CHECKOUT, require, run

import grayling


def test_the_joined_manual_has_each_page_that_the_readme_names(tmp_path):
    joined = run(sys.executable, CHECKOUT / "docs" / "join.py", cwd=tmp_path).stdout
    pages = re.findall(r"\]\(([\w/-]+\.md)", (CHECKOUT / "README.md").read_text("utf-8"))
    assert pages
    assert [page for page in pages if f"==> {page} <==\n\n{(CHECKOUT / page).read_text('utf-8')}" not in joined] == []


@pytest.mark.parametrize("page", ["README.md", "config/README.md"])
def test_the_pages_outside_the_site_link_to_files_that_exist(page):
    links = re.findall(r"\]\(([^):#]+)[#)]", (CHECKOUT / page).read_text("utf-8"))
    assert links
    assert [link for link in links if not ((CHECKOUT / page).parent / link).exists()] == []


def test_the_command_reference_is_that_of_the_commands():
    assert (CHECKOUT / describe_commands.PAGE).read_text() == describe_commands.command_reference(), "run make docs"


def test_each_message_in_the_manual_is_one_that_the_program_gives():
    page = (CHECKOUT / "docs/how-to/warnings.md").read_text("utf-8")
    cells = [cell for cell in re.findall(r"^\| (.+?) \|", page, re.MULTILINE) if cell != "The message says"]
    source = "".join(
        path.read_text("utf-8") for path in (CHECKOUT / "src").rglob("*") if path.suffix in (".py", ".cpp", ".h")
    )
    source = re.sub(r'"\s+f?"', "", source)
    phrases = [phrase.removesuffix(" N reads") for cell in cells for phrase in cell.split("; ")]
    assert len(phrases) > 50
    assert [phrase for phrase in phrases if phrase not in source] == []


@pytest.mark.slow
def test_the_tutorial_as_written_gives_a_table_of_differential_genes(tmp_path, shared_data):
    """Its downloads are only planned, and the shared data stand in for the files that they would make."""
    require("Rscript")
    page = (CHECKOUT / "docs/tutorial/airway.md").read_text("utf-8")
    steps = page.partition("## 3.")[2].partition("## The whole study")[0]
    (targets,) = re.findall(r"^snakemake .* --cores 1 (.+)$", page, re.MULTILINE)
    plan = ["snakemake", "-s", CHECKOUT / "benchmarks/Snakefile", "--cores", 1, "--summary", *targets.split()]
    fetched = re.findall(r"^([\w-]+/\S+)\t", run(*plan, cwd=tmp_path).stdout, re.MULTILINE)
    addresses = yaml.safe_load((CHECKOUT / "benchmarks/sources.yaml").read_text())["copied"]
    assert {urlsplit(addresses[name])[:2] for name in fetched} == {("https", "raw.githubusercontent.com")}
    for name in fetched:
        (tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "data" / name).symlink_to(shared_data / name)
    blocks = re.findall(r"```sh\n(.*?)```", steps, re.DOTALL)
    said = run("bash", "-ec", "".join(blocks), cwd=tmp_path).stdout

    quoted = [*re.findall(r"```text\n(.*?)\n```", steps, re.DOTALL), *re.findall(r"`(Indexed .*?)`", steps)]
    assert len(quoted) == 3
    assert [text for text in quoted if text not in said] == []
    assert re.findall(r"5%, (\d+) of \d+ genes differ", said)[0] == "0"
    with (tmp_path / "made-up/results/differences/group_treated_vs_control/genes.tsv").open() as file:
        assert 10 <= sum(float(row["fdr"] or 1) < 0.05 for row in csv.DictReader(file, delimiter="\t")) <= 45
    assert "The test includes SRR1039512" in (tmp_path / "results/report.html").read_text()

    in_r = (CHECKOUT / "docs/how-to/downstream.md").read_text("utf-8").partition("## DESeq2")[2]
    run("Rscript", "-e", re.search(r"```r\n(.*?)```", in_r, re.DOTALL)[1], cwd=tmp_path)
    with (tmp_path / "differential.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 336
    assert "ERRFI1" in [row["symbol"] for row in rows[:5] if float(row["padj"]) < 0.05 < float(row["log2FoldChange"])]
    region = re.search(r"`(XIII:.*?)`", steps)[1]
    with pysam.AlignmentFile(tmp_path / "yeast.bam") as bam:
        cigars = [read.cigarstring for read in bam.fetch(region=region.replace(",", ""))]
    assert (region in said, len(cigars) > 250, sum("N" in cigar for cigar in cigars) > 10) == (True, True, True)
    assert re.findall(r"^  (gene168-\d) +\S+ +0\.0 to", said, re.MULTILINE) == ["gene168-1", "gene168-2"]
    assert (tmp_path / "gene168.png").exists()


def test_the_citation_is_of_this_version():
    assert yaml.safe_load((CHECKOUT / "CITATION.cff").read_text())["version"] == grayling.__version__


@pytest.mark.slow
def test_the_commands_for_switching_run_as_written(tmp_path):
    require("bowtie2")
    blocks = re.findall(r"```sh\n(.*?)```", (CHECKOUT / "docs/how-to/switching.md").read_text("utf-8"), re.DOTALL)
    run("bash", "-ec", "".join(blocks), cwd=tmp_path)
    written = {path.parent.name for path in tmp_path.glob("*/quant.sf")}
    assert written == {"quant", "like-kallisto", "like-rsem", "from-bowtie2"}
