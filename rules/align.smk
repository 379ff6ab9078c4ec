rule align:
    """Align all lanes of a sample, and weigh the alignments."""
    input:
        index=plan.index(rules.index.output.index),
        first=lambda wildcards: plan.reads(wildcards.sample, "first"),
        second=lambda wildcards: plan.reads(wildcards.sample, "second"),
        alignments=lambda wildcards: plan.reads(wildcards.sample, "bam"),
        marker=lambda wildcards: plan.marker("align", wildcards.sample),
    output:
        evidence="results/align/{sample}/evidence.parquet",
        inputs="results/align/{sample}/inputs.json",
        sketch="results/private/{sample}.parquet" if plan.config.align.sketch else [],
        bam=plan.align_output("write_bam", "alignments.bam"),
        unassigned=plan.align_output("write_unassigned", "unassigned.fq.gz"),
        genome_bam=plan.align_output("genome_bam", "genome.bam"),
        genome_bam_index=plan.align_output("genome_bam", f"genome.bam.{plan.config.align.bam_index}"),
        junctions=plan.align_output("junctions", "SJ.out.tab"),
        chimeras=plan.align_output("chimeras", "Chimeric.out.junction"),
        forward_coverage=plan.align_output("coverage", "coverage.forward.bw"),
        reverse_coverage=plan.align_output("coverage", "coverage.reverse.bw"),
        both_coverage=plan.align_output("coverage", "coverage.both.bw"),
    log:
        "logs/align/{sample}.log",
    benchmark:
        "logs/align/{sample}.benchmark.tsv"
    conda:
        plan.environment(plan.config.align_device)
    threads: plan.resources.threads("align")
    resources:
        mem_mb=plan.resources.mem_mb("align"),
        runtime=plan.resources.runtime("align"),
        **(plan.gpu if plan.config.align_device == "gpu" else {}),
    params:
        guard=lambda wildcards, output: arguments.guard(output.sketch),
        index=lambda wildcards, input: Path(input.index).parent if plan.config.reference.index else input.index,
        lanes=lambda wildcards, input: arguments.reads(input),
        write_bam=lambda wildcards, output: arguments.align_outputs(plan.config, wildcards.sample, output),
        options=lambda wildcards: arguments.align_options(plan.config, plan.samples[wildcards.sample]),
        request=lambda wildcards: arguments.request(plan.config, plan.samples[wildcards.sample]),
        device=plan.config.align_device,
        # Snakemake tracks inputs as a set, so it would not see two mates change places in the sheet.
        order=lambda wildcards: plan.samples[wildcards.sample].files,
    shell:
        "{params.guard:q} 2> {log:q} &&"
        " grayling align --index {params.index:q} {params.lanes:q} {params.options:q} --device {params.device}"
        " --threads {threads} --output {output.evidence:q} {params.write_bam:q}"
        " --write-inputs {output.inputs:q} --request {params.request} 2> {log:q}"
