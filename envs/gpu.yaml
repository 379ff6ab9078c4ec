# A template: the workflow replaces `grayling` with the address of its own sources (see docs/how-to/cluster.md).
# The environment is often built on a login node without a driver, so the CUDA version is stated.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - cxx-compiler
  - pip>=23.1
  - pip:
      - grayling[cuda12]
