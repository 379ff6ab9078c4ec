from snakemake.settings.types import DeploymentMethod

from grayling.evaluation.paper import jobs as paper_jobs
from grayling.evaluation.paper.needs import need_of

paper_plan = paper_jobs.plan_jobs(plan.config.paper)
paper_trials = paper_jobs.plan_trials(plan.config.paper, str(plan.results / "paper/spike-ins"))
deployed = set(workflow.deployment_settings.deployment_method)
paper_python = "python" if deployed & {DeploymentMethod.CONDA, DeploymentMethod.APPTAINER} else sys.executable
paper_peers = sorted({peer for job in paper_plan.values() for peers in job.peers for peer in peers})
paper_environment = "paper" if {"kallisto", "salmon2", "salmon2-sketch"} & {*paper_peers} else "cpu"
# The timed rules claim every core, so that Snakemake starts nothing beside them. A cluster need not state a number.
paper_threads = lambda wildcards: workflow.resource_settings.cores or 2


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
        plan.environment(paper_environment, "cuda12" if plan.gpu else "")
    threads: paper_threads
    resources:
        mem_mb=lambda wildcards, attempt: need_of(paper_plan[wildcards.dataset]).mem_mb(attempt),
        runtime=lambda wildcards, attempt: need_of(paper_plan[wildcards.dataset]).runtime(attempt),
        **plan.gpu,
    params:
        python=paper_python,
        job=lambda wildcards: paper_plan[wildcards.dataset].model_dump_json(),
        # So that a newly installed peer makes the rule run again.
        installed=paper_jobs.installed(paper_peers),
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
    threads: paper_threads
    resources:
        mem_mb=lambda wildcards, attempt: need_of(paper_plan[wildcards.dataset]).mem_mb(attempt),
        runtime=lambda wildcards, attempt: need_of(paper_plan[wildcards.dataset]).runtime(attempt),
    params:
        known=lambda wildcards, input: [f"--{kind}={input.truth}" for kind in paper_plan[wildcards.dataset].known],
    shell:
        "grayling compare {input.evidence:q} {params.known:q} --intervals --device cpu --threads {threads}"
        " --output {output.comparison:q} --write-counts {output.transcripts:q} 2> {log:q}"


# A cluster's nodes may have no network.
rule _paper_fetch:
    """Download the real spike-ins."""
    output:
        directory("results/paper/spike-ins"),
    log:
        "logs/paper/fetch.log",
    conda:
        plan.environment()
    localrule: True
    params:
        python=paper_python,
    shell:
        "{params.python:q} -m grayling paper fetch --output {output:q} 2> {log:q}"


rule _paper_trial:
    """Measure for one figure that has data of its own."""
    input:
        lambda wildcards: (
            rules._paper_fetch.output
            if paper_trials[wildcards.figure].folder == rules._paper_fetch.output[0]
            else plan.file(paper_trials[wildcards.figure].folder)
        ),
    output:
        "results/paper/work/{figure}.parquet",
    wildcard_constraints:
        figure="[a-z_]+",
    log:
        "logs/paper/trial/{figure}.log",
    conda:
        plan.environment(paper_environment)
    threads: paper_threads
    resources:
        mem_mb=lambda wildcards, attempt: need_of(paper_trials[wildcards.figure]).mem_mb(attempt),
        runtime=lambda wildcards, attempt: need_of(paper_trials[wildcards.figure]).runtime(attempt),
    params:
        python=paper_python,
        job=lambda wildcards: paper_trials[wildcards.figure].model_dump_json(),
        installed=lambda wildcards: paper_jobs.installed(paper_trials[wildcards.figure].peers),
    shell:
        "{params.python:q} -m grayling paper trial {params.job:q} --threads {threads} --output {output:q} 2> {log:q}"


rule paper:
    """Run the study, and draw its figures."""
    input:
        for_each(rules._paper_measure.output, dataset=paper_plan),
        for_each(rules._paper_compare.output.transcripts, dataset=paper_plan),
        comparisons=for_each(rules._paper_compare.output.comparison, dataset=paper_plan),
        trials=for_each(rules._paper_trial.output, figure=paper_trials),
    output:
        [report(f"results/paper/{figure}.png", category="Paper") for figure in paper_jobs.FIGURES],
        expand("results/paper/{figure}.{suffix}", figure=paper_jobs.FIGURES, suffix=["pdf", "svg", "parquet"]),
        page=report("results/paper/index.html", category="Paper"),
    log:
        "logs/paper/draw.log",
    conda:
        plan.environment()
    resources:
        mem_mb=lambda wildcards, attempt: 3000 * attempt,
        runtime=lambda wildcards, attempt: 20 * attempt,
    params:
        python=paper_python,
        datasets=lambda wildcards, input: [Path(path).parent for path in input.comparisons],
        trials=lambda wildcards, input: [f"--trial={path}" for path in input.trials],
        folder=subpath(output.page, parent=True),
    shell:
        "{params.python:q} -m grayling paper draw {params.datasets:q} {params.trials:q} --output {params.folder:q}"
        " 2> {log:q}"
