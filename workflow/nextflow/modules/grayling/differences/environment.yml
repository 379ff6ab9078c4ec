# Set GRAYLING_SOURCE to a file:// address of a checkout or wheel, or to a git+https:// address with a tag.
channels:
  - conda-forge
dependencies:
  - conda-forge::cxx-compiler
  - conda-forge::pip
  - conda-forge::python=3.12
  - pip:
      - grayling[differences] @ ${GRAYLING_SOURCE}
