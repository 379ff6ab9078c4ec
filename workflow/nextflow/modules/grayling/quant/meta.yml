name: grayling_quant
description: Align reads and estimate transcript abundances
keywords:
  - alignment
  - quantification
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
        description: The sample, for example [ id:'liver', single_end:false, strandedness:'auto' ]
    - reads:
        type: file
        description: FASTQ files, lane by lane; for pairs, first and second mates in turn. Or one transcriptome BAM
  - - meta2:
        type: map
        description: The reference, for example [ id:'gencode' ]
    - index:
        type: directory
        description: From GRAYLING_INDEX
output:
  results:
    - - meta:
          type: map
          description: The sample, for example [ id:'liver', single_end:false, strandedness:'auto' ]
      - ${prefix}:
          type: directory
          description: A folder that reads as salmon's does
  quant:
    - - meta:
          type: map
          description: The sample, for example [ id:'liver', single_end:false, strandedness:'auto' ]
      - ${prefix}/quant.sf:
          type: file
          description: Abundances
  json_info:
    - - meta:
          type: map
          description: The sample, for example [ id:'liver', single_end:false, strandedness:'auto' ]
      - ${prefix}/aux_info/meta_info.json:
          type: file
          description: The summary that MultiQC reads
  lib_format_counts:
    - - meta:
          type: map
          description: The sample, for example [ id:'liver', single_end:false, strandedness:'auto' ]
      - ${prefix}/lib_format_counts.json:
          type: file
          description: Fragments by orientation
  bam:
    - - meta:
          type: map
          description: The sample, as it was given
      - '*genome.bam':
          type: file
          description: Alignments to the genome, if ext.args has --genome-bam
  bam_index:
    - - meta:
          type: map
          description: The sample, as it was given
      - '*genome.bam.{bai,csi}':
          type: file
          description: Their index
  junctions:
    - - meta:
          type: map
          description: The sample, as it was given
      - '*SJ.out.tab':
          type: file
          description: Splice junctions, if ext.args has --junctions
  chimeras:
    - - meta:
          type: map
          description: The sample, as it was given
      - '*Chimeric.out.junction':
          type: file
          description: Fragments across fusions, if ext.args has --chimeras
  coverage:
    - - meta:
          type: map
          description: The sample, as it was given
      - '*.{forward,reverse,both}.bw':
          type: file
          description: Coverage of each strand and of both, if ext.args has --coverage
  unassigned:
    - - meta:
          type: map
          description: The sample, as it was given
      - '*unassigned.fq.gz':
          type: file
          description: The reads that fit no gene, if ext.args has --write-unassigned
  sketch:
    - - meta:
          type: map
          description: The sample, as it was given
      - '*.parquet':
          type: file
          description: The sketch of variants, if ext.args has --write-sketch SAMPLE.parquet. It can identify the donor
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
