import sys

from snakemake.utils import min_version

min_version("9.17")

# With --use-conda, Grayling need not be installed beside Snakemake: the checkout's own Python is enough to plan a run.
sys.path.append(workflow.current_basedir.join("src").get_path_or_uri(secret_free=True))

from grayling.options import EstimateOptions, IndexOptions, ReferenceOptions, TrainOptions
from grayling.workflow import arguments
from grayling.workflow.plan import Plan, default_config, for_each

if default_config(workflow, config):

    configfile: default_config(workflow, config)


plan = Plan(workflow, config)


report: "workflow/report/workflow.rst"


container: plan.config.container


wildcard_constraints:
    sample="[^/]+",


onerror:
    plan.wind_up()


include: "rules/example.smk"
include: "rules/index.smk"
include: "rules/align.smk"
include: "rules/estimate.smk"
include: "rules/compare.smk"
include: "rules/collect.smk"
include: "rules/differences.smk"
include: "rules/report.smk"
include: "rules/train.smk"
include: "rules/paper.smk"


# Every output is asked for. Snakemake overlooks changed options in a job that has an output it never made.
rule all:
    default_target: True
    input:
        rules.collect.output,
        rules.differences.output if plan.config.contrasts else [],
        rules.report.output,
        for_each(rules.estimate.output, sample=plan.samples),
        for_each(rules.align.output, sample=plan.with_reads),
