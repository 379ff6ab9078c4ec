process GRAYLING_QUANT {
    tag "${meta.id}"
    label 'process_medium'

    conda "${moduleDir}/environment.yml"
    container 'grayling.invalid/grayling:0.2.0'

    input:
    tuple val(meta), path(reads, stageAs: 'reads??/*', arity: '1..*')
    tuple val(meta2), path(index, stageAs: 'reference/index')

    output:
    tuple val(meta), path("${prefix}"), emit: results
    tuple val(meta), path("${prefix}/quant.sf"), emit: quant
    tuple val(meta), path("${prefix}/aux_info/meta_info.json"), emit: json_info
    tuple val(meta), path("${prefix}/lib_format_counts.json"), emit: lib_format_counts
    tuple val(meta), path('*genome.bam'), emit: bam, optional: true
    tuple val(meta), path('*genome.bam.{bai,csi}'), emit: bam_index, optional: true
    tuple val(meta), path('*SJ.out.tab'), emit: junctions, optional: true
    tuple val(meta), path('*Chimeric.out.junction'), emit: chimeras, optional: true
    tuple val(meta), path('*.{forward,reverse,both}.bw'), emit: coverage, optional: true
    tuple val(meta), path('*unassigned.fq.gz'), emit: unassigned, optional: true
    tuple val(meta), path('*.parquet', type: 'file'), emit: sketch, optional: true
    tuple val("${task.process}"), val('grayling'), eval("grayling --version | sed 's/.* //'"), topic: versions, emit: versions_grayling

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    prefix = task.ext.prefix ?: "${meta.id}"
    def device = task.accelerator ? 'gpu' : 'cpu'
    def aligned = reads[0].extension.toLowerCase() in ['bam', 'sam']
    if (aligned ? reads.size() > 1 : !meta.single_end && reads.size() % 2 == 1 && reads.size() > 1) {
        error("${meta.id} has ${reads.size()} files. Give one BAM, or two FASTQ files for each lane, or set single_end.")
    }
    def lanes = reads.withIndex().collectMany { file, position -> [aligned ? '--bam' : meta.single_end || position % 2 == 0 ? '-1' : '-2', file] }
    def flags = ['--output=' + prefix, '--write-inputs=' + prefix + '/inputs.json']
    // Grayling refuses an option that is given twice, so these give way to ext.args.
    def usual = [strandedness: meta.strandedness ?: 'auto', threads: task.cpus, device: device]
    def given = args.toString().tokenize().collect { word -> word == '-t' ? '--threads' : word.tokenize('=')[0] }
    flags += usual.findAll { name, _value -> !given.contains('--' + name) }.collect { name, value -> '--' + name + '=' + value }
    def words = (lanes + flags).collect { word -> "'" + word.toString().replace("'", "'\\''") + "'" }
    """
    grayling quant --index ${index} ${words.join(' ')} ${args}
    """

    stub:
    prefix = task.ext.prefix ?: "${meta.id}"
    """
    mkdir -- '${prefix.replace("'", "'\\''")}'
    cd -- '${prefix.replace("'", "'\\''")}'
    mkdir aux_info
    touch quant.sf aux_info/meta_info.json lib_format_counts.json
    """
}
