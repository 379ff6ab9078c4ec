name: grayling_report
description: Say whether each sample is fine, and show why
keywords:
  - quality control
  - report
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
        description: The folders from GRAYLING_QUANT, whose names become the samples' names; any of its sketches; and the folder from GRAYLING_DIFFERENCES, if any
    - sheet:
        type: file
        description: A sample sheet whose further columns describe the samples, or []
output:
  html:
    - - meta:
          type: map
          description: The study, for example [ id:'airway' ]
      - report.html:
          type: file
          description: One page that needs no network
  table:
    - - meta:
          type: map
          description: The study, for example [ id:'airway' ]
      - report.tsv:
          type: file
          description: Each sample's status and findings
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
