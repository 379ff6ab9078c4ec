rule train:
    """Train the network on the simulation. The default config is the recipe of the shipped weights."""
    output:
        weights="results/train/weights.json",
    log:
        "logs/train.log",
    conda:
        plan.environment("train")
    threads: plan.resources.threads("train")
    resources:
        mem_mb=plan.resources.mem_mb("train"),
        runtime=plan.resources.runtime("train"),
    params:
        options=arguments.flags(TrainOptions, plan.config.train),
    shell:
        "grayling train {params.options:q} --threads {threads} --output {output.weights:q} 2> {log:q}"
