include { GRAYLING_INDEX } from '../../modules/grayling/index/main'
include { GRAYLING_QUANT } from '../../modules/grayling/quant/main'

workflow QUANTIFY_GRAYLING {
    take:
    reads     // channel: [ val(meta), [ path(reads) ] ]
    reference // channel: [ val(meta), path(transcripts), path(genome), path(gtf), path(tx2gene) ]

    main:
    GRAYLING_INDEX(reference)
    // first() makes a value channel, so that every sample gets the index.
    GRAYLING_QUANT(reads, GRAYLING_INDEX.out.index.first())

    emit:
    index         = GRAYLING_INDEX.out.index
    results       = GRAYLING_QUANT.out.results
    bam           = GRAYLING_QUANT.out.bam
    bam_index     = GRAYLING_QUANT.out.bam_index
    junctions     = GRAYLING_QUANT.out.junctions
    chimeras      = GRAYLING_QUANT.out.chimeras
    coverage      = GRAYLING_QUANT.out.coverage
    unassigned    = GRAYLING_QUANT.out.unassigned
    sketch        = GRAYLING_QUANT.out.sketch
    multiqc_files = GRAYLING_QUANT.out.results.map { _meta, folder -> folder }
}
