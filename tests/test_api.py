import re
import shutil
import sys

import pytest
from workflow_runs import CHECKOUT, read_tsv, run

import grayling
from grayling import _align, _bam, _guard, _reads, _solve, _tables, _umi


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The examples of docs/reference/api.md have run here, as written."""
    folder = tmp_path_factory.mktemp("api")
    page = (CHECKOUT / "docs/reference/api.md").read_text()
    run("bash", "-e", "-c", "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)), cwd=folder)
    run(sys.executable, "-c", "".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), cwd=folder)
    return folder


def test_the_api_writes_what_the_command_line_writes(folder):
    reads = ["-1", "example/sample1_1.fq.gz", "-2", "example/sample1_2.fq.gz"]
    run("grayling", "quant", "-i", "index", *reads, "--bootstraps", 10, "-o", "command", cwd=folder)
    for name in ("quant.sf", "abundance.parquet", "aux_info/bootstrap/bootstraps.gz"):
        assert (folder / "command" / name).read_bytes() == (folder / "quant" / "sample1" / name).read_bytes()


def test_tables_agree_with_the_text_files(folder):
    sample = folder / "quant" / "sample1"
    transcripts, text = grayling.load_transcripts(sample).to_pydict(), read_tsv(sample / "quant.sf")
    assert transcripts["name"] == list(text)
    assert transcripts["count"] == pytest.approx([row["NumReads"] for row in text.values()], abs=1e-3)

    run("grayling", "collect", sample, "-o", "matrices", cwd=folder)
    genes, matrix = grayling.load_genes(sample).to_pydict(), grayling.load_matrix(folder / "matrices").to_pydict()
    collected = dict(zip(matrix["gene_id"], matrix["sample1"], strict=True))
    assert collected == pytest.approx(dict(zip(genes["gene"], genes["count"], strict=True)), abs=0.01)


def test_warnings_go_through_the_warnings_module(folder, capfd):
    with pytest.warns(UserWarning, match="fragment length"):
        grayling.quantify(folder / "index", fastq_1=folder / "example/sample1_1.fq.gz", output=folder / "single")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": "EM"}, "estimator is 'EM'"),
        ({"device": "cuda"}, "device is 'cuda'"),
        ({"strandedness": "ISR"}, "strandedness is 'ISR'"),
        ({"threads": 0}, "threads is 0"),
        ({"fastq_2": ["a", "b"]}, "mates number 1 and 2"),
        ({"bootstraps": 10_001}, "from 0 to 10,000"),
        ({"fastq_1": "absent.fq"}, r"absent\.fq"),
    ],
)
def test_bad_arguments_raise_the_one_exception_and_write_nothing(folder, tmp_path, options, message):
    arguments = {"fastq_1": folder / "example/sample1_1.fq.gz", "output": tmp_path / "out", **options}
    with pytest.raises(grayling.GraylingError, match=message):
        grayling.quantify(folder / "index", **arguments)
    assert not (tmp_path / "out").exists()


def test_importing_the_package_loads_nothing_heavy(tmp_path):
    script = "import sys, grayling; print({'numpy', 'pyarrow', 'pydantic'} & set(sys.modules))"
    assert run(sys.executable, "-c", script, cwd=tmp_path).stdout == "set()\n"


def test_every_public_name_is_documented():
    page = (CHECKOUT / "docs/reference/api.md").read_text()
    assert [name for name in grayling.__all__ if f"`{getattr(grayling, name).__name__}" not in page] == []


def test_one_declaration_gives_the_flag_the_keyword_the_config_key_and_the_rules_argument(tmp_path):
    package = shutil.copytree(CHECKOUT / "src" / "grayling", tmp_path / "grayling")
    for module in _align, _bam, _guard, _reads, _solve, _tables, _umi:
        shutil.copy(module.__file__, package)
    declared = '    novel: int = option(3, "A new option.", ge=1)\n    seed: int = option(0, "Seed of the bootstrap.'
    text = (package / "options.py").read_text()
    (package / "options.py").write_text(text.replace('    seed: int = option(0, "Seed of the bootstrap.', declared))
    script = f"""if True:
        import inspect, sys
        sys.path += {sys.path!r}
        import grayling
        from grayling.cli.quant import command
        from grayling.options import EstimateOptions
        from grayling.workflow import arguments, config
        print([each.opts for each in command.params if each.name == "novel"])
        print(inspect.signature(grayling.quantify).parameters["novel"].default)
        print(arguments.flags(EstimateOptions, config.Estimate(novel=5)))
    """
    printed = run(sys.executable, "-S", "-c", script, cwd=tmp_path).stdout
    assert printed.splitlines() == ["[['--novel']]", "3", "['--novel=5']"]


def test_quant_does_not_load_pandas_which_the_tests_for_differences_bring(folder):
    arguments = ["quant", "-i", "index", "-1", "example/sample1_1.fq.gz", "-o", "lean"]
    said = run(sys.executable, "-X", "importtime", "-m", "grayling", *arguments, cwd=folder).stdout
    assert ("pyarrow.lib" in said, "pandas.core" in said) == (True, False)
