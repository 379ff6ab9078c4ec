name: grayling_collect
description: Join samples into transcript and gene matrices
keywords:
  - counts
  - matrix
  - rna-seq
tools:
  - grayling:
      description: Bulk RNA-seq quantification by real alignment
      doi: ''
      licence:
        - MIT
input:
  - - meta:
        type: map
        description: The study, for example [ id:'airway' ]
    - results:
        type: directory
        description: The folders from GRAYLING_QUANT, whose names become the samples' names
    - sheet:
        type: file
        description: A sample sheet whose further columns describe the samples, or []
output:
  matrices:
    - - meta:
          type: map
          description: The study, for example [ id:'airway' ]
      - matrices:
          type: directory
          description: Counts, TPM and lengths, as TSV and Parquet
  provenance:
    - - meta:
          type: map
          description: The study, for example [ id:'airway' ]
      - provenance.json:
          type: file
          description: Versions, options and checksums
  versions_grayling:
    - - ${task.process}:
          type: string
          description: The process
      - grayling:
          type: string
          description: The tool
      - grayling --version | sed 's/.* //':
          type: eval
          description: Its version
topics:
  versions:
    - - ${task.process}:
          type: string
          description: The process
      - grayling:
          type: string
          description: The tool
      - grayling --version | sed 's/.* //':
          type: eval
          description: Its version
authors:
  - The Grayling contributors
