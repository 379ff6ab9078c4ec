rule align:
    """Align all lanes of a sample, and weigh the alignments."""
    input:
        index=rules.index.output.index,
        first=lambda wildcards: plan.files(plan.samples[wildcards.sample].first),
        second=lambda wildcards: plan.files(plan.samples[wildcards.sample].second),
    output:
        evidence="results/align/{sample}/evidence.parquet",
        bam="results/align/{sample}/alignments.bam" if plan.config.align.write_bam else [],
    log:
        "logs/align/{sample}.log",
    benchmark:
        "logs/align/{sample}.benchmark.tsv"
    conda:
        plan.environment(plan.config.device)
    threads: plan.resources.threads("align")
    resources:
        mem_mb=plan.resources.mem_mb("align"),
        runtime=plan.resources.runtime("align"),
        **plan.gpu,
    params:
        lanes=lambda wildcards, input: arguments.lanes(input.first, input.second),
        write_bam=lambda wildcards, output: arguments.file_flags({"write_bam": output.get("bam")}),
        options=lambda wildcards: arguments.align_options(plan.study, wildcards.sample),
        device=plan.config.device,
        # Snakemake tracks inputs as a set, so it would not see two mates change places in the sheet.
        order=lambda wildcards: plan.samples[wildcards.sample].files,
    shell:
        "grayling align --index {input.index:q} {params.lanes:q} {params.options:q} --device {params.device}"
        " --threads {threads} --output {output.evidence:q} {params.write_bam:q} 2> {log:q}"
