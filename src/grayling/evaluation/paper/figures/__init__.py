"""The figures. Each is drawn from its own table and nothing else."""
