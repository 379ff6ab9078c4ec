# A template: the workflow replaces `grayling` with the address of its own sources (see docs/how-to/cluster.md).
# conda-forge has none of the peers, so paper.post-deploy.sh installs two of them from their makers' own packages.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - cxx-compiler
  - rust>=1.91
  - pip>=23.1
  - pip:
      - grayling[differences]
