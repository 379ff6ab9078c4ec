#!/usr/bin/env bash
# Install the peers on Debian, as root: salmon, RSEM, Bowtie 2, STAR and featureCounts from apt, and kallisto and rigel
# into FOLDER/bin. rigel needs Python 3.12 or later, which uv finds or fetches.
# salmon 2 goes there as salmon2. It is compiled, which needs cargo and about 20 minutes on two cores.
set -euo pipefail
folder=${1:?usage: install_peers.sh FOLDER}

apt-get update -qq
apt-get install -y -qq --no-install-recommends salmon rsem bowtie2 rna-star subread

# Debian's kallisto takes no decoy genome.
CONDA_PREFIX=$folder bash "$(dirname "$0")/../envs/paper.post-deploy.sh"

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
python3 -m venv "$scratch/uv" && "$scratch/uv/bin/pip" install --quiet uv
"$scratch/uv/bin/uv" venv --quiet --clear --python '>=3.12' "$folder/rigel"
"$scratch/uv/bin/uv" pip install --quiet --python "$folder/rigel" rigel-rnaseq==0.7.1
ln -sf ../rigel/bin/rigel "$folder/bin/rigel"
