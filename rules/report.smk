rule report:
    """Write the page that says whether each sample is fine."""
    input:
        abundances=for_each(rules.estimate.output.abundance, sample=plan.samples),
        genes=for_each(rules.estimate.output.genes, sample=plan.samples),
        sketches=for_each(rules.align.output.sketch, sample=plan.sketched),
        comparisons=for_each(rules.compare.output.comparison, sample=plan.study.compared),
        differences=rules.differences.output.folder if plan.config.contrasts else [],
        sheet=plan.file(plan.config.samples),
        marker=plan.marker(),
    output:
        page=report("results/report.html", caption="../workflow/report/report.rst", category="Results"),
        table="results/report.tsv",
    log:
        "logs/report.log",
    conda:
        plan.environment()
    resources:
        mem_mb=plan.resources.mem_mb("report"),
        runtime=plan.resources.runtime("report"),
    params:
        folders=lambda wildcards, input: [Path(abundance).parent for abundance in input.abundances],
        comparisons=lambda wildcards, input: [f"--comparison={path}" for path in input.comparisons],
        sketches=lambda wildcards, input: [f"--sketches={Path(path).parent}" for path in input.sketches[:1]],
        differences=lambda wildcards, input: arguments.file_flags({"differences": input.differences}),
        contents=plan.contents(plan.config.samples),
        results=subpath(output.table, parent=True),
        labels=lambda wildcards: arguments.report_labels(plan.config),
    shell:
        "grayling report {params.folders:q} {params.comparisons:q} {params.sketches:q} {params.differences:q}"
        " --samples {input.sheet:q} {params.labels:q} --results {params.results:q} --table {output.table:q}"
        " --output {output.page:q} 2> {log:q}"
