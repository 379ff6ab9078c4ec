name: quantify_grayling
description: Index one reference and quantify every sample against it
keywords:
  - alignment
  - quantification
  - rna-seq
components:
  - grayling/index
  - grayling/quant
input:
  - reads:
      type: list
      description: '[ val(meta), [ path(reads) ] ] for each sample'
  - reference:
      type: list
      description: One [ val(meta), path(transcripts), path(genome), path(gtf), path(tx2gene) ]
output:
  - index:
      type: directory
      description: '[ val(meta), path(index) ]'
  - results:
      type: directory
      description: '[ val(meta), path(folder) ] for each sample'
  - bam:
      type: file
      description: Alignments to the genome, if ext.args has --genome-bam
  - bam_index:
      type: file
      description: Their index
  - junctions:
      type: file
      description: Splice junctions, if ext.args has --junctions
  - chimeras:
      type: file
      description: Fragments across fusions, if ext.args has --chimeras
  - coverage:
      type: file
      description: Coverage of each strand and of both, if ext.args has --coverage
  - unassigned:
      type: file
      description: The reads that fit no gene, if ext.args has --write-unassigned
  - sketch:
      type: file
      description: The sketch of variants, if ext.args has --write-sketch SAMPLE.parquet. It can identify the donor
  - multiqc_files:
      type: directory
      description: The folders of results, without meta
authors:
  - The Grayling contributors
