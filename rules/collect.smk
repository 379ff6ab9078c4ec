rule collect:
    """Join the samples into transcript and gene matrices."""
    input:
        quants=expand(rules.estimate.output.quant, sample=plan.samples),
        abundances=expand(rules.estimate.output.abundance, sample=plan.samples),
        sheet=plan.file(plan.config.samples),
    output:
        expand(
            "results/matrices/{level}_{measure}.{suffix}",
            level=["transcript", "gene"] if plan.study.has_genes else ["transcript"],
            measure=["counts", "tpm", "effective_length", "length_scaled_counts", "uncertainty"],
            suffix=["parquet", "tsv"],
        ),
        "results/matrices/tx2gene.tsv" if plan.study.has_genes else [],
        "results/matrices/samples.tsv",
        samples="results/matrices/samples.parquet",
    log:
        "logs/collect.log",
    benchmark:
        "logs/collect.benchmark.tsv"
    conda:
        plan.environment()
    resources:
        mem_mb=plan.resources.mem_mb("collect"),
        runtime=plan.resources.runtime("collect"),
    params:
        quants=lambda wildcards, input: [Path(quant).parent for quant in input.quants],
        folder=subpath(output.samples, parent=True),
    shell:
        "grayling collect {params.quants:q} --samples {input.sheet:q} --output {params.folder:q} 2> {log:q}"
