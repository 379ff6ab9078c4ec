"""Lists every public name, one a line. Run it to add new ones to surface.txt. CHANGELOG.md names any that goes."""

import inspect
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import pyarrow.parquet as pq
import yaml

import grayling
from grayling.cli import cli
from grayling.workflow.config import Config
from grayling.workflow.paths import BUNDLE

PROMISED = Path(__file__).with_name("surface.txt")
EVERY_OUTPUT = [
    "simulate -o simulate --samples 1 --genes 8 --fragments 500",
    "index --genome simulate/genome.fa --gtf simulate/genes.gtf -o index",
    "quant -i index -1 simulate/sample1_1.fq.gz --bootstraps 1 --keep-evidence --device cpu -o quant",
    "compare quant/evidence.parquet --device cpu -o compare/comparison.parquet --write-counts compare/counts.parquet",
    "collect quant -o collect",
    "differences ../a ../b ../c ../d --samples ../sheet.csv --contrast group:x:y -o differences",
    "export quant --format rsem -o export",
    "export quant --format kallisto -o export",
    "init init",
]


def commands():
    context = click.Context(cli)
    for name in cli.list_commands(context):
        for parameter in cli.get_command(context, name).params:
            if getattr(parameter, "hidden", False):
                continue
            is_argument = isinstance(parameter, click.Argument)
            spellings = [parameter.name.upper()] if is_argument else parameter.opts + parameter.secondary_opts
            for spelling in spellings:
                yield f"command {name} {spelling}"
            for choice in getattr(parameter.type, "choices", ()):
                yield f"command {name} {spellings[0]} {choice}"
            if not parameter.required:
                yield f"command {name} without {spellings[0]}"


def functions():
    for name in grayling.__all__:
        yield f"python {name}"
        if inspect.isfunction(function := getattr(grayling, name)):
            for place, parameter in enumerate(inspect.signature(function).parameters.values(), 1):
                position = "" if parameter.kind == parameter.KEYWORD_ONLY else f", also in place {place}"
                yield f"python {name} {parameter.name}{position}"
                if parameter.default is not parameter.empty:
                    yield f"python {name} without {parameter.name}"


def config_keys():
    schema = Config.model_json_schema()

    def walk(node, key):
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]]
        yield from (f"config {key} {value}" for value in node.get("enum", ()))
        named = [*node.get("patternProperties", {}).values(), node.get("additionalProperties")]
        for inner in [*node.get("anyOf", ()), node.get("items"), *named]:
            yield from walk(inner, key) if isinstance(inner, dict) else ()
        for name, inner in node.get("properties", {}).items():
            yield f"config {(full := f'{key}.{name}'.lstrip('.'))}"
            yield from walk(inner, full)

    return walk(schema, "")


def rules(folder):
    outputs = "align={write_bam: true, genome_bam: true, junctions: true, coverage: true}"
    summary = ["--summary", "all", "train", "paper", "--cores", "1", "--config", outputs]
    command = [sys.executable, "-m", "grayling", "run", *summary]
    lines = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout.splitlines()
    yield from (f"output {line.split()[0]}" for line in lines if re.match(r"results/(?!paper/work)", line))
    for path in [BUNDLE / "Snakefile", *BUNDLE.glob("rules/*.smk")]:
        for name, body in re.findall(r"^rule ([a-z]\w*):\n((?: .*\n)+)", path.read_text(), re.MULTILINE):
            yield f"rule {name}"
            outputs = "".join(re.findall(r"^    output:\n((?: {8}.*\n)+)", body, re.MULTILINE))
            yield from (f"rule {name} output.{key}" for key in re.findall(r"^ {8}(\w+)=", outputs, re.MULTILINE))
    yield from (f"profile {path.name}" for path in BUNDLE.glob("workflow/profiles/*"))


def nextflow():
    for path in BUNDLE.glob("workflow/nextflow/**/meta.yml"):
        (name,) = re.findall(r"^(?:process|workflow) (\w+)", path.with_name("main.nf").read_text(), re.MULTILINE)
        for output in yaml.safe_load(path.read_text())["output"]:
            yield f"nextflow {name} {output if isinstance(output, str) else next(iter(output))}"


def files(folder):
    (folder / "sheet.csv").write_text("sample,group\na,x\nb,x\nc,y\nd,y\n")
    for name in "abcd":
        (folder / name).symlink_to("outputs/quant")
    (folder := folder / "outputs").mkdir()
    for command in EVERY_OUTPUT:
        subprocess.run([sys.executable, "-m", "grayling", *command.split()], cwd=folder, check=True)
    for path in filter(Path.is_file, folder.rglob("*")):
        yield (line := f"file {path.relative_to(folder)}")
        if path.suffix == ".parquet" and path.parent.name not in ("collect", "differences"):
            yield from (f"{line} {column}" for column in pq.read_schema(path).names)
        if path.name == "meta_info.json":
            content = json.loads(path.read_text())
            yield from (f"{line} {key}" for key in [*content, *(f"grayling.{key}" for key in content["grayling"])])


def surface():
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        return {*commands(), *functions(), *config_keys(), *rules(first), *nextflow(), *files(Path(second))}


if __name__ == "__main__":
    PROMISED.write_text("".join(f"{line}\n" for line in sorted(surface() | {*PROMISED.read_text().splitlines()})))
