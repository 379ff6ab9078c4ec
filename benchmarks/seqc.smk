"""Fetch SEQC's samples and a reference, and write the config that scores every tool on them. See docs/how-it-works/paper.md."""

from pathlib import Path

import seqc
import yaml


configfile: Path(workflow.basedir) / "seqc.yaml"


rule study:
    input:
        expand(
            "reads/{run}_{mate}.fastq.gz",
            run=[run for sample in config["samples"].values() for run in sample["runs"]],
            mate=[1, 2],
        ),
        expand("concentrations/{sample}.tsv", sample=config["samples"]),
        genome=f"gencode/{config['genome']}",
        gtf=f"gencode/{config['gtf']}",
        spike_ins="ERCC92.fa",
    output:
        "paper.yaml",
    params:
        samples=config["samples"],
    run:
        reference = {key: str(path) for key, path in input.items()}
        Path(output[0]).write_text(yaml.safe_dump(seqc.paper_config(params.samples, reference)))


rule reads:
    output:
        "reads/{run}_{mate}.fastq.gz",
    run:
        seqc.fetch_reads(config["run_report"].format(run=wildcards.run), config["scheme"], Path(output[0]))


rule gencode:
    output:
        "gencode/{name}",
    run:
        seqc.fetch_listed(config["gencode"], Path(output[0]))


rule spike_ins:
    output:
        "ERCC92.fa",
    run:
        seqc.fetch_spike_ins(config["spike_in_sequences"], Path(output[0]))


rule concentrations:
    output:
        "concentrations/{sample}.tsv",
    params:
        mix=lambda wildcards: config["samples"][wildcards.sample]["mix"],
    run:
        seqc.write_concentrations(config["spike_in_concentrations"], params.mix, Path(output[0]))
