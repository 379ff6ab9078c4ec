rule collect:
    """Join the samples into transcript and gene matrices."""
    input:
        quants=for_each(rules.estimate.output.quant, sample=plan.samples),
        abundances=for_each(rules.estimate.output.abundance, sample=plan.samples),
        genes=for_each(rules.estimate.output.genes, sample=plan.samples),
        inputs=for_each(rules.align.output.inputs, sample=plan.recorded),
        sheet=plan.file(plan.config.samples),
    output:
        expand(
            "results/matrices/{level}_{measure}.{suffix}",
            level=["transcript", "gene"] if plan.study.contents.has_genes else ["transcript"],
            measure=["counts", "tpm", "effective_length", "length_scaled_counts", "uncertainty"],
            suffix=["parquet", "tsv"],
        ),
        expand(
            "results/matrices/gene_{measure}.{suffix}",
            measure=["unspliced_counts", "background_counts"] * plan.study.contents.has_genes,
            suffix=["parquet", "tsv"],
        ),
        expand("results/matrices/{name}", name=["tx2gene.tsv", "genes.tsv"] * plan.study.contents.has_genes),
        "results/matrices/samples.tsv",
        samples="results/matrices/samples.parquet",
        provenance="results/provenance.json",
    log:
        "logs/collect.log",
    benchmark:
        "logs/collect.benchmark.tsv"
    conda:
        plan.environment()
    threads: plan.resources.threads("collect")
    resources:
        mem_mb=plan.resources.mem_mb("collect"),
        runtime=plan.resources.runtime("collect"),
    params:
        quants=lambda wildcards, input: [Path(quant).parent for quant in input.quants],
        inputs=lambda wildcards, input: [f"--inputs={Path(path).parents[1]}" for path in input.inputs[:1]],
        folder=subpath(output.samples, parent=True),
        contents=plan.contents(plan.config.samples),
    shell:
        "grayling collect {params.quants:q} --samples {input.sheet:q} --output {params.folder:q}"
        " --threads {threads} {params.inputs:q} --provenance {output.provenance:q} 2> {log:q}"
