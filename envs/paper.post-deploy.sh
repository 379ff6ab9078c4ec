#!/usr/bin/env bash
# Puts kallisto and salmon 2 into $CONDA_PREFIX/bin. salmon 2 is compiled, which takes 10 to 20 minutes on two cores.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# Its makers ship kallisto 0.52 inside this wheel.
python3 -m pip install --quiet --no-deps --no-compile --target "$scratch" kb-python==0.30.2
install -D "$scratch/kb_python/bins/linux/kallisto/kallisto" "$CONDA_PREFIX/bin/kallisto"

cargo install --quiet --locked --root "$scratch/salmon" salmon-cli@2.12.0
install "$scratch/salmon/bin/salmon" "$CONDA_PREFIX/bin/salmon2"
