# A template: the workflow replaces `grayling` with the address of its own sources (see docs/how-to/cluster.md).
channels:
  - conda-forge
dependencies:
  - python=3.12
  - cxx-compiler
  - pip>=23.1
  - pip:
      - grayling[differences]
