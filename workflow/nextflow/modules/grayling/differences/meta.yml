name: grayling_differences
description: Estimate a study together, and test which genes and isoforms differ
keywords:
  - differential expression
  - isoform usage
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
        description: The folders from GRAYLING_QUANT, made with --keep-evidence
    - sheet:
        type: file
        description: A table of sample and the columns that the contrasts and blocks name
  - - contrasts:
        type: list
        description: Each as COLUMN:LEVEL:REFERENCE
    - blocks:
        type: list
        description: Columns to allow for, or []
output:
  results:
    - - meta:
          type: map
          description: The study, for example [ id:'airway' ]
      - differences:
          type: directory
          description: A folder of tables for each contrast, and the joint counts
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
