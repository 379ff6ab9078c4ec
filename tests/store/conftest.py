from whole_runs import study as study
