rule differences:
    """Estimate the samples together, and test each contrast of the config."""
    input:
        evidence=for_each(rules.align.output.evidence, sample=plan.samples),
        sheet=plan.file(plan.config.samples),
    output:
        folder=directory("results/differences"),
    log:
        "logs/differences.log",
    benchmark:
        "logs/differences.benchmark.tsv"
    conda:
        plan.environment()
    threads: plan.resources.threads("differences")
    resources:
        mem_mb=plan.resources.mem_mb("differences"),
        runtime=plan.resources.runtime("differences"),
    params:
        folders=lambda wildcards, input: [Path(evidence).parent for evidence in input.evidence],
        design=lambda wildcards: arguments.design(plan.config),
        contents=plan.contents(plan.config.samples),
    shell:
        "grayling differences {params.folders:q} --samples {input.sheet:q} {params.design:q} --device cpu"
        " --threads {threads} --output {output.folder:q} 2> {log:q}"
