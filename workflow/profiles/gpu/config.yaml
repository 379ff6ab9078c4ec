# The slurm profile with `device: gpu`. The jobs that use a card request one, in the config's `gpu_partition`.
# The rules look for this mark. It stands under set-scatter, for which they have no other use, because a profile's
# `config` or `set-resources` is dropped whole as soon as the command line has that option.
set-scatter:
  gpu_profile: 1

executor: slurm
jobs: 100
retries: 2
latency-wait: 60
keep-going: true
show-failed-logs: true
slurm-status-command: squeue
groups:
  align: sample
  estimate: sample
  collect: summaries
  report: summaries
group-components:
  summaries: 2
