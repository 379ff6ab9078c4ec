import shutil
import sys
from tempfile import TemporaryDirectory

from snakemake.sourcecache import LocalSourceFile
from snakemake.utils import min_version

min_version("9.17")

# Snakemake reads a module from git one file at a time, but planning a run and building Grayling need the whole tree.
home = workflow.current_basedir
if hasattr(home, "ref"):
    import git

    repository = home.hosted_repo.repo if hasattr(home, "hosted_repo") else git.Repo(home.repo_path)
    tree = repository.git.rev_parse(f"{home.ref}:{home.path}")
    home = LocalSourceFile(f"{Path.cwd()}/.snakemake/grayling/sources/{tree}")
    if not Path(home).exists():
        Path(home).parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=Path(home).parent) as scratch:
            repository.git.archive(tree, output=f"{scratch}/tree.zip")
            shutil.unpack_archive(f"{scratch}/tree.zip", f"{scratch}/tree")
            Path(scratch, "tree").rename(home)

# With --use-conda, Grayling need not be installed beside Snakemake: the checkout's own Python is enough to plan a run.
sys.path.append(home.join("src").get_path_or_uri(secret_free=True))

from grayling.options import EstimateOptions, IndexOptions, ReferenceOptions, TrainOptions
from grayling.workflow import arguments
from grayling.workflow.plan import Plan, default_config, for_each

if default_config(workflow, config):

    configfile: default_config(workflow, config)


plan = Plan(workflow, config, home)


report: str(home.join("workflow/report/workflow.rst"))


container: plan.config.container


wildcard_constraints:
    sample="[^/]+",


onstart:
    plan.start()


onsuccess:
    plan.conclude()


onerror:
    plan.wind_up()


include: home.join("rules/example.smk")
include: home.join("rules/index.smk")
include: home.join("rules/align.smk")
include: home.join("rules/estimate.smk")
include: home.join("rules/compare.smk")
include: home.join("rules/collect.smk")
include: home.join("rules/differences.smk")
include: home.join("rules/report.smk")
include: home.join("rules/train.smk")
include: home.join("rules/paper.smk")


# Every output is asked for. Snakemake overlooks changed options in a job that has an output it never made.
rule all:
    default_target: True
    input:
        rules.collect.output,
        rules.differences.output if plan.config.contrasts else [],
        rules.report.output,
        for_each(rules.estimate.output, sample=plan.samples),
        for_each(rules.align.output, sample=plan.with_reads),
