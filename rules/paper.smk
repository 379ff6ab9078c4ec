from snakemake.settings.types import DeploymentMethod

from grayling.evaluation.paper import jobs as paper_jobs

paper_plan = paper_jobs.plan_jobs(plan.config.paper)
deployed = set(workflow.deployment_settings.deployment_method)
paper_python = "python" if deployed & {DeploymentMethod.CONDA, DeploymentMethod.APPTAINER} else sys.executable


# The two timed rules claim every core, so that Snakemake starts nothing beside them.
rule _paper_measure:
    """Index and quantify one dataset with every method in turn."""
    input:
        lambda wildcards: plan.files(paper_plan[wildcards.dataset].files),
    output:
        multiext("results/paper/work/{dataset}/", "runs.parquet", "counts.parquet", "phases.parquet", "splicing.parquet"),
        evidence="results/paper/work/{dataset}/evidence.parquet",
        truth="results/paper/work/{dataset}/truth.csv",
    log:
        "logs/paper/measure/{dataset}.log",
    conda:
        plan.environment(plan.config.device)
    threads: lambda wildcards: workflow.cores
    resources:
        **plan.gpu,
    params:
        python=paper_python,
        job=lambda wildcards: paper_plan[wildcards.dataset].model_dump_json(),
        folder=subpath(output.evidence, parent=True),
    shell:
        "{params.python:q} -m grayling paper measure {params.job:q} --threads {threads}"
        " --output {params.folder:q} 2> {log:q}"


rule _paper_compare:
    """Compare EM with the network, and the kinds of interval, on a dataset's first library."""
    input:
        evidence=rules._paper_measure.output.evidence,
        truth=rules._paper_measure.output.truth,
    output:
        comparison="results/paper/work/{dataset}/comparison.parquet",
        transcripts="results/paper/work/{dataset}/transcripts.parquet",
    log:
        "logs/paper/compare/{dataset}.log",
    conda:
        plan.environment()
    threads: lambda wildcards: workflow.cores
    params:
        known=lambda wildcards, input: [f"--{kind}={input.truth}" for kind in paper_plan[wildcards.dataset].known],
    shell:
        "grayling compare {input.evidence:q} {params.known:q} --intervals --device cpu --threads {threads}"
        " --output {output.comparison:q} --write-counts {output.transcripts:q} 2> {log:q}"


rule paper:
    """Run the study, and draw its figures."""
    input:
        for_each(rules._paper_measure.output, dataset=paper_plan),
        for_each(rules._paper_compare.output.transcripts, dataset=paper_plan),
        comparisons=for_each(rules._paper_compare.output.comparison, dataset=paper_plan),
    output:
        expand("results/paper/{figure}.{suffix}", figure=paper_jobs.FIGURES, suffix=paper_jobs.SUFFIXES),
    log:
        "logs/paper/draw.log",
    conda:
        plan.environment()
    params:
        python=paper_python,
        datasets=lambda wildcards, input: [Path(path).parent for path in input.comparisons],
        folder=subpath(output[0], parent=True),
    shell:
        "{params.python:q} -m grayling paper draw {params.datasets:q} --output {params.folder:q} 2> {log:q}"
